import asyncio

import pytest
from sdks import LEAVES_CONNECTIONS, SDKS, chat_piece, chat_text, guarded, litellm, turns, wrapped

import factcheck

pytestmark = LEAVES_CONNECTIONS
REDACTED = "It opened in May. [removed] It is long."


def routes(url):
    settings = {"model": "openai/m", "api_base": url, "api_key": "x"}
    return [{"model_name": "openai/m", "litellm_params": settings}]


def guard(client):
    return guarded(client, on_fail="redact")


WAYS = {
    "a router's chat": lambda url: guard(litellm.Router(routes(url))).chat.completions.create,
    "a client": lambda url: (
        guard(litellm.LiteLLM(base_url=url, api_key="x")).chat.completions.create
    ),
    "a router from the module": lambda url: guard(litellm).Router(routes(url)).completion,
    "a router from its class": lambda url: guard(litellm.Router)(routes(url)).completion,
    "a router's method": lambda url: guard(litellm.Router(routes(url)).completion),
    "create itself": lambda url: guard(litellm.Router(routes(url)).chat.completions.create),
}


@pytest.mark.parametrize("way", WAYS)
def test_every_way_to_a_completion_is_checked(server, way):
    create, asked = WAYS[way](server.url), {"model": "openai/m", "messages": turns("It is grey.")}
    assert chat_text(create(**asked)) == REDACTED
    assert "".join(map(chat_piece, create(**asked, stream=True))) == REDACTED


def test_an_asynchronous_chat(server):
    router = litellm.Router(routes(server.url), default_litellm_params={"acompletion": True})
    created = guard(router).chat.completions.create(turns("It is grey."), "openai/m")
    assert chat_text(asyncio.run(created)) == REDACTED


def test_submodules_are_screened_and_what_is_harmless_is_left(server):
    module, asked = guard(litellm), {"api_base": server.url, "api_key": "x"}
    assert chat_text(module.main.completion("openai/m", turns("It is grey."), **asked)) == REDACTED
    assert module.exceptions.RateLimitError is litellm.RateLimitError
    assert module.token_counter is litellm.token_counter
    assert isinstance(wrapped(server, "litellm"), module.Router)
    assert isinstance(SDKS["litellm"].make(server.url), module.Router)
    with pytest.raises(factcheck.SettingsError, match="cannot check"):
        module.anthropic.messages.create  # noqa: B018
    with pytest.raises(factcheck.SettingsError, match="subclass"):

        class Own(module.Router):
            pass
