"""Every public method of each SDK is checked, refused, or known to give no model's answer.

A new version of an SDK may add one that is none of these. It then fails here by name.
"""

import asyncio
import inspect
import json
import re
import typing
import warnings
from functools import cached_property, partial
from types import ModuleType

import anthropic
import openai
import providers
import pytest
from langchain_core.messages import HumanMessage
from langchain_core.prompt_values import StringPromptValue
from sdks import LEAVES_CONNECTIONS, SDKS, chat_text, guarded, litellm, settled, turns, wrapped
from servers import http_server

import factcheck
from factcheck.inputs.dialects import RESPONSES
from factcheck.inputs.dialects.kinds import SKIPPED, kind_of

pytestmark = [
    LEAVES_CONNECTIONS,
    pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:.*experimental"),
]
BAD = "It is purple."
ARGUMENTS = {
    "messages": turns("It is grey.")[1:],
    "contents": "Well?",
    "max_tokens": 9,
    "requests": [],
    "events": [],
    "tools": [],
    "files": [],
    "file": b"x",
    "data": b"x",
}


@pytest.fixture(scope="module")
def api():
    """Gives a false answer where one is made, and refuses the rest so that no helper polls."""
    routes = {"completions": providers.chat, "responses": providers.responses}
    routes |= {"v1/messages": providers.messages, "enerateContent": providers.gemini}

    def respond(request):
        path, headers = request.path.partition("?")[0], {"Content-Type": "application/json"}
        write = next((write for end, write in routes.items() if path.endswith(end)), None)
        if path.endswith("messages/batches/x"):
            return 200, headers, json.dumps({"results_url": f"{path}/results"}).encode()
        if write is None or request.command != "POST":
            return 400, headers, b'{"error": {"message": "no"}}'
        streamed = json.loads(request.body).get("stream") or "stream" in path
        reply = write([BAD], streamed, "r1")
        return providers.events(reply) if streamed else (200, headers, json.dumps(reply).encode())

    with http_server(respond) as server:
        yield server


def methods(holder, is_resource, path=""):
    for name in dir(type(holder)):
        if name.startswith(("_", "with_")):
            continue
        if isinstance(inspect.getattr_static(holder, name), property | cached_property):
            try:
                found = getattr(holder, name)
            except factcheck.SettingsError:
                continue
            if is_resource(found):
                yield from methods(found, is_resource, f"{path}{name}.")
        elif path and callable(method := getattr(holder, name)):
            yield path + name, method


def needed(method):
    parameters = inspect.signature(method).parameters.values()
    names = [p.name for p in parameters if p.default is p.empty and "VAR" not in p.kind.name]
    return {name: ARGUMENTS.get(name, "x") for name in names}


async def drained(result):
    """Do what it takes to get text out: await it, enter it, read it."""
    result = await settled(result)
    if hasattr(result, "__aenter__"):
        result = await result.__aenter__()
    elif hasattr(result, "__enter__"):
        result = result.__enter__()
    if hasattr(result, "__aiter__"):
        return [each async for each in result]
    return list(result) if hasattr(result, "__iter__") else result


async def outcome(method, *arguments, **named):
    try:
        await drained(method(*arguments, **named))
    except factcheck.BlockedError as error:
        return "checked" if error.report.flagged else error.report.error
    except factcheck.SettingsError:
        return "refused"
    except ExceptionGroup as errors:
        return "refused" if errors.subgroup(factcheck.SettingsError) else repr(errors)
    except Exception as error:
        return type(error).__name__
    return "returned"


def outcomes(found, arguments=lambda name, method: needed(method)):
    async def each():
        return {name: await outcome(call, **arguments(name, call)) for name, call in found}

    return asyncio.run(each())


def assert_accounted_for(seen, no_answers, checked):
    passing = {name: how for name, how in seen.items() if how not in ("checked", "refused")}
    unknown = {name: how for name, how in passing.items() if not re.fullmatch(no_answers, name)}
    assert not unknown, str(unknown)
    assert {name for name, how in seen.items() if how == "checked"} >= set(checked.split())


OPENAI = r"""(admin|audio|embeddings|images|models|moderations|skills|uploads|vector_stores|videos
    |webhooks|content_provenance_checks|fine_tuning\.(jobs|checkpoints))\..* | .*\.delete
    | files\.(create|list|retrieve|wait_for_processing) | batches\.(cancel|list|retrieve)
    | (containers(\.files)?|conversations|beta\.(assistants|threads))\.(create|list|retrieve|update)
    | conversations\.items\.create | beta\.threads\.messages\.create
    | (beta\.)?responses\.input_tokens\.count | fine_tuning\.alpha\.graders\.validate
    | (beta\.agents\.)?vaults\..*"""
# These take more than stand-in arguments. They send, if at all, to routes that others here reach.
OPENAI += r"""| beta\.agents\.(automations\.create|sessions\.artifacts\.for_result
    |environments\.files\.(create|upload|prepare\w*))"""
ANTHROPIC = r"""(beta\.)?(models|organization|skills|vaults|tunnels|user_profiles|agents|webhooks
    |environments)\..* | .*\.delete | (beta\.)?files\.(list|retrieve_metadata|upload)
    | (beta\.)?messages\.(count_tokens|batches\.(cancel|list|retrieve))"""


@pytest.mark.parametrize("name", ["openai", "openai async", "anthropic", "anthropic async"])
def test_openai_and_anthropic(api, name):
    client = wrapped(api, name, on_fail="block").with_options(max_retries=0)
    if "openai" in name:
        client = client.with_options(admin_api_key="sk-admin")
    found = dict(methods(client, lambda found: hasattr(found, "_get_api_list")))
    if start := found.pop("beta.messages.thread", None):
        for use in ("send", "parse", "stream", "tool_runner"):
            (thread := start(model="m", max_tokens=9)).append(*ARGUMENTS["messages"])
            found[f"thread.{use}"] = getattr(thread, use)
    if "responses.stream" in found:
        found["responses.stream"] = partial(found["responses.stream"], model="m", input="Well?")
    seen = outcomes(found.items())
    assert len(seen) > 200
    if "openai" in name:
        checked = "chat.completions.create chat.completions.stream responses.create responses.parse"
        assert_accounted_for(seen, f"(?x){OPENAI}", checked)
        assert seen["uploads.complete"] == seen["embeddings.create"] == "BadRequestError"
    else:
        checked = "messages.create messages.stream beta.messages.create beta.messages.parse"
        assert_accounted_for(seen, f"(?x){ANTHROPIC}", checked)
        assert seen["messages.count_tokens"] == "BadRequestError"


@pytest.mark.parametrize(
    "route",
    [
        "chat/completions",
        "/chat/completions/",
        "{url}/chat/completions?x=1",
        "/models/../chat/completions",
    ],
)
def test_a_route_is_known_however_it_is_written(server, route):
    client = wrapped(server, on_fail="block")
    body = {"model": "m", "messages": turns("It is grey.")}
    with pytest.raises(factcheck.BlockedError, match="1 of its 3"):
        client.post(route.format(url=server.url), body=body, cast_to=object)
    with pytest.raises(factcheck.SettingsError, match="/answers"):
        client.post("answers", body=body, cast_to=object)


def test_azure_is_checked_and_its_other_routes_are_left_alone(server):
    settings = {"azure_deployment": "d", "api_version": "1", "api_key": "x"}
    client = guarded(openai.AzureOpenAI(azure_endpoint=server.url, **settings), on_fail="retry")
    server.replies = [BAD, "It is grey.", {"id": "f"}]
    assert chat_text(SDKS["openai"].call(client, "It is grey.")) == "It is grey."
    assert client.files.retrieve("f").id == "f"


GOOGLE = r"""(auth_tokens|caches|file_search_stores|operations|tunings)\..*
    | files\.(delete|get|list|register_files|upload)
    | models\.(\w+_(tokens|images?|videos)|embed_content|delete|get|list|update)"""


@pytest.mark.parametrize("asynchronous", [False, True])
def test_google(api, asynchronous):
    client = wrapped(api, "gemini", on_fail="block")
    client = client.aio if asynchronous else client
    chat = client.chats.create(model="m")
    found = [(f"chat.{name}", getattr(chat, name)) for name in dir(chat) if "send" in name]
    reached = set()
    for name in (name for name in dir(client) if not name.startswith("_")):
        try:
            resource = getattr(client, name)
        except factcheck.SettingsError:
            continue
        if hasattr(resource, "_api_client") and name not in ("aio", *NOT_ANSWERS):
            found += methods(resource, lambda each: hasattr(each, "_api_client"), f"{name}.")
        else:
            reached.add(name)
    assert reached <= {
        "aio",
        "chats",
        "close",
        "aclose",
        "vertexai",
        "is_default_api_version",
        *NOT_ANSWERS,
    }
    seen = outcomes(
        found,
        lambda name, call: (
            needed(call) | ({"file": "files/x"} if "download" in name and "files." in name else {})
        ),
    )
    checked = "models.generate_content models.generate_content_stream chat.send_message_stream"
    assert_accounted_for(seen, f"(?x){GOOGLE}", checked)


NOT_ANSWERS = ("credentials", "voices", "webhooks")
LITELLM = r"""a?(embedding|moderation|rerank|speech|transcription|image_\w+)
    | \w*(token|cost|cache|settings)\w* | (en|de)code | (supports|turn_on)_\w+ | reset | discard
    | get_\w*(model|deployment|provider|valid|supported)\w* | (add|delete|upsert)_deployment
    | register_model | set_model_list | trim_messages | stream_chunk_builder | function_to_dict
    | validate_environment | close_litellm_async_clients"""


@pytest.mark.parametrize("kind", ["module", "router", "client"])
def test_litellm(server, kind):
    plain = {"module": lambda url: litellm, "client": lambda url: litellm.LiteLLM()}.get(
        kind, SDKS["litellm"].make
    )(server.url)
    client, let_through = guarded(plain, on_fail="block"), []
    for name in (name for name in dir(plain) if not name.startswith("_")):
        try:
            with warnings.catch_warnings(action="ignore"):
                found, own = getattr(client, name), getattr(plain, name)
        except (factcheck.SettingsError, AttributeError):
            continue
        if isinstance(own, ModuleType) or name == "chat":
            assert found is not own, name
        elif callable(own) and not isinstance(own, type):
            let_through.append(name)
    unknown = {name for name in let_through if not re.fullmatch(f"(?x){LITELLM}", name)}
    assert unknown == (set() if kind == "client" else {"completion", "acompletion"})


# These build another runnable around the model, or describe it.
LANGCHAIN = r"""(as|with|bind|configurable|get|model|lc|is_lc|parse|validate|config)_\w+ | bind
    | assign | pick | pipe | map | asdict | dict | json | to_json\w* | copy | construct | from_orm
    | validate | update_forward_refs | build_extra | set_verbose | aclose | \w*schema\w*
    | InputType | OutputType"""


@pytest.mark.filterwarnings("ignore::langchain_core._api.LangChainBetaWarning")
@pytest.mark.parametrize("name", ["langchain", "langchain gemini"])
def test_langchain(api, name):
    model = wrapped(api, name, on_fail="block")

    async def later():
        yield "Well?"

    def arguments(name, method):
        given = {"input": "Well?", "inputs": ["Well?"], "messages": [[HumanMessage("Well?")]]}
        given["prompts"] = [StringPromptValue(text="Well?")]
        if name.endswith("transform"):
            return {"input": later() if name[0] == "a" else iter(["Well?"])}
        versioned = {"version": "v3"} if name == "stream_events" else {}
        return {key: given[key] for key in needed(method)} | versioned

    names = [name for name in dir(type(model)) if not re.fullmatch(f"(?x)_.*|{LANGCHAIN}", name)]
    found = [(name, getattr(model, name)) for name in names if callable(getattr(type(model), name))]
    if "gemini" in name:  # its asynchronous client needs an event loop of its own
        found = [(name, method) for name, method in found if not name.startswith("a")]
    assert set(outcomes(found, arguments).items()) == {(name, "checked") for name, _ in found}
    assert len(found) > 6


def type_names(union):
    if fields := getattr(union, "model_fields", None):
        return set(typing.get_args(fields["type"].annotation))
    return {name for each in typing.get_args(union) for name in type_names(each)}


def test_every_kind_of_output_that_the_sdks_name_is_known():
    beta, responses = anthropic.types.beta, openai.types.responses
    unions = beta.BetaContentBlock, beta.BetaIncompleteContentBlock, beta.BetaRawContentBlockDelta
    names = {
        name for union in (*unions, responses.ResponseOutputItem) for name in type_names(union)
    }
    texts = {"text", "incomplete_text", "text_delta", "message"}
    assert {name for name in names if kind_of(name) not in SKIPPED} == texts
    for name in type_names(responses.ResponseStreamEvent):
        event = {"type": name, "delta": "Some words", "part": {"type": "output_text"}}
        assert {kind for _, kind in RESPONSES.unread(event)} <= {"audio"}, name


@pytest.mark.parametrize(
    ("name", "owner", "hook"),
    [
        ("openai", "openai._base_client.SyncAPIClient", "_process_response"),
        ("anthropic", "anthropic._base_client.SyncAPIClient", "_finalize_middleware_result"),
        ("gemini", "google.genai._api_client.BaseApiClient", "request_streamed"),
        ("langchain", "langchain_core.language_models.BaseChatModel", "_generate_with_cache"),
    ],
)
def test_a_missing_hook_is_an_error(server, monkeypatch, name, owner, hook):
    monkeypatch.delattr(f"{owner}.{hook}")
    with pytest.raises(factcheck.SettingsError, match=f"this version.*{hook}"):
        wrapped(server, name)


def test_a_hook_that_is_no_longer_called_is_an_error(server):
    class Newer(openai.OpenAI):
        def request(self, cast_to, options, **settings):
            return self._client.send(self._build_request(options)).json()

    with pytest.raises(factcheck.SettingsError, match="this version of Newer"):
        SDKS["openai"].call(guarded(Newer(base_url=server.url, api_key="x")), "It is grey.")
