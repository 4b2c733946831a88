"""The client that asks an LLM, against a server on loopback."""

import json

import pytest
from providers import provider
from servers import http_server

from factcheck import EndpointError, SettingsError
from factcheck.llm import LLM

TURNS = [{"role": "user", "content": "Where?"}]
OSLO = {"choices": [{"finish_reason": "stop", "message": {"content": "Oslo"}}]}
NO_TEMPERATURE = "Unsupported value: 'temperature' does not support 0 with this model."


def reply(status, body):
    return status, {}, body if isinstance(body, bytes) else json.dumps(body).encode()


def fault(message):
    return reply(400, {"error": {"message": message}})


@pytest.mark.parametrize(
    ("replies", "temperatures"),
    [
        ([fault("The prompt is too long.")], [0, 0]),
        ([fault(NO_TEMPERATURE), fault("The prompt is too long.")], [0, None, 0]),
        ([fault(NO_TEMPERATURE), reply(200, OSLO)], [0, None, None]),
    ],
)
def test_the_temperature_is_dropped_only_where_it_was_the_fault(replies, temperatures):
    sent, script = [], iter([*replies, reply(200, OSLO)])

    def respond(request):
        sent.append(json.loads(request.body).get("temperature"))
        return next(script)

    with http_server(respond) as server:
        llm = LLM(server.url, "m")
        if replies[-1][0] == 200:
            assert llm.chat(TURNS) == "Oslo"
        else:
            with pytest.raises(EndpointError, match="HTTP 400: The prompt is too long"):
                llm.chat(TURNS)
        assert llm.chat(TURNS) == "Oslo"
    assert sent == temperatures


def anthropic(reason, *blocks):
    usage = {"input_tokens": 1, "output_tokens": 1}
    return "anthropic", {"content": list(blocks), "stop_reason": reason, "usage": usage}


def openai(reason, **message):
    return "openai", {"choices": [{"finish_reason": reason, "message": message}]}


@pytest.mark.parametrize(
    ("api", "body", "message"),
    [
        (*openai("length", content=None), "was cut off"),
        (*openai("length", content="It is in Os"), "was cut off"),
        (*openai(None, content=""), "was cut off"),
        (*anthropic("max_tokens", {"type": "thinking"}), "was cut off"),
        ("openai", {"error": "No such model."}, r"did not send a chat reply \(No such model"),
    ],
)
def test_a_reply_that_is_not_whole_is_an_error(api, body, message):
    with provider() as server, pytest.raises(EndpointError, match=message):
        server.replies = [body]
        LLM(server.url, "m", api=api).chat(TURNS)


def test_a_refusal_is_an_answer():
    with provider() as server:
        server.replies = [openai("stop", content=None, refusal="I can't say.")[1]]
        assert LLM(server.url, "m").chat(TURNS) == "I can't say."


@pytest.mark.parametrize(
    ("api", "route"), [("openai", "chat/completions"), ("anthropic", "messages")]
)
@pytest.mark.parametrize("base", ["/a%2Fb/v1", "/a%2Fb/v1/"])
def test_a_query_stays_at_the_end_of_the_url(api, route, base):
    paths = []
    with http_server(lambda request: paths.append(request.path) or reply(404, b"")) as server:
        llm = LLM(f"{server.url}{base}?api-version=2024-10-21&next=/x/#top", "m", api=api)
        with pytest.raises(EndpointError):
            llm.chat(TURNS)
    assert paths == [f"/a%2Fb/v1/{route}?api-version=2024-10-21&next=/x/"]


@pytest.mark.parametrize("api", ["openai", "anthropic"])
@pytest.mark.parametrize("login", ["", "ada:pa55%2Fword@"])
@pytest.mark.parametrize("as_json", [False, True])
def test_a_complaint_is_shown_without_keys_or_control_codes(api, login, as_json):
    sent = []

    def respond(request):
        sent.extend(request.headers.get(name, "-") for name in ("Authorization", "x-api-key"))
        password = "pa55/word" * bool(login)
        said = f"Bad\x1b[2J key\u202e\r\n::error::sk-1****9z {sent} {request.path} {password}"
        said += " and so on" * 500
        return reply(401, {"error": {"message": said}} if as_json else said.encode())

    with http_server(respond) as server, pytest.raises(EndpointError) as raised:
        url = server.url.replace("//", f"//{login}") + "?code=qu3ry%2Bkey"
        LLM(url, "m", key="s3cret-key\n", api=api).chat(TURNS)
    shown = str(raised.value)
    assert "HTTP 401: Bad" in shown
    assert shown.isprintable() and len(shown) < 450
    secrets = ["s3cret", "qu3ry", "pa55", "sk-1", *(each.split()[-1] for each in sent if each[1:])]
    assert not [secret for secret in secrets if secret in shown]


def test_a_broken_url_or_key_is_named_but_not_shown():
    with pytest.raises(SettingsError, match="URL is not valid"):
        LLM("http://127.0.0.1:port/v1", "m")
    with pytest.raises(SettingsError, match="key holds a character"):
        LLM("http://127.0.0.1/v1", "m", key="s3cret…")
