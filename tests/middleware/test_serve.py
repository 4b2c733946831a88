import os
import subprocess
import sys
from contextlib import contextmanager

import httpx
import openai
import pytest
from fakes import NO_MODELS
from providers import provider
from sdks import chat_piece, chat_text, turns
from servers import free_port, wait_for

FACT, WRONG = "The bridge cost $48 million.", "The bridge cost $84 million."


@contextmanager
def serving(*options, **environment):
    port = free_port()
    command = [
        sys.executable,
        "-m",
        "factcheck",
        "serve",
        "--port",
        str(port),
        *NO_MODELS,
        *options,
    ]
    with subprocess.Popen(command, env=os.environ | environment) as process:
        try:
            wait_for(port)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.fixture(scope="module")
def upstream():
    with provider() as server:
        yield server


@pytest.fixture(scope="module")
def url(upstream):
    with serving(
        "--upstream", upstream.url, "--on-fail", "redact", "--max-bytes", "5000"
    ) as address:
        yield address


def test_check_health_and_metrics(url):
    report = httpx.post(f"{url}/check", json={"response": WRONG, "context": [FACT]}).json()
    assert report["claims"][0]["reason"] == "value differs"
    assert httpx.get(f"{url}/health").status_code == 200
    assert 'factcheck_responses_total{outcome="flagged"}' in httpx.get(f"{url}/metrics").text


def test_refusals(url):
    assert httpx.post(f"{url}/check", content=b"{").status_code == 400
    assert httpx.post(f"{url}/check", json={"response": WRONG}).status_code == 422
    assert httpx.post(f"{url}/check", content=iter([b" " * 6000])).status_code == 413
    assert httpx.post(f"{url}/check", json={}, headers={"Host": "example.com"}).status_code == 403


def test_a_request_cannot_name_a_file_or_a_url(url, upstream, root):
    before = len(upstream.requests)
    for source in (str(root / "examples" / "company.ttl"), upstream.url):
        for body in ({"kg": source}, {"triples": source}, {"triples": [source]}):
            assert httpx.post(f"{url}/check", json={"response": WRONG} | body).status_code == 422
    assert len(upstream.requests) == before


@pytest.mark.parametrize("stream", [False, True])
def test_the_proxy_applies_the_policy(url, upstream, stream):
    upstream.replies = [f"{FACT} Camels fly."]
    with openai.OpenAI(base_url=f"{url}/v1", api_key="theirs") as client:
        extra = {"factcheck": {"context": [FACT]}}
        result = client.chat.completions.create(
            model="m", messages=turns(""), stream=stream, extra_body=extra
        )
        result = list(result) if stream else [result]
    text = "".join(chat_piece(chunk) for chunk in result[:-1]) if stream else chat_text(result[0])
    assert text == f"{FACT} [removed]"
    assert result[-1].factcheck[0]["action"] == "redacted"
    assert "Camels" not in repr(result)
    assert upstream.headers["Authorization"] == "Bearer theirs"
    assert "factcheck" not in upstream.requests[-1]


def test_a_token_blocking_and_the_limit_on_requests(upstream):
    options = "--upstream", upstream.url, "--on-fail", "block", "--max-requests", "1"
    with (
        serving(*options, FACTCHECK_TOKEN="ours") as url,
        openai.OpenAI(base_url=f"{url}/v1", api_key="ours") as client,
    ):
        assert httpx.post(f"{url}/check", json={}).status_code == 401
        upstream.replies = [WRONG]
        with pytest.raises(openai.UnprocessableEntityError, match="withheld") as raised:
            client.chat.completions.create(model="m", messages=turns(FACT))
        assert "$84" not in str(raised.value)
        assert "Authorization" not in upstream.headers
        with pytest.raises(openai.APIError, match="withheld"):
            list(client.chat.completions.create(model="m", messages=turns(FACT), stream=True))
        upstream.replies, upstream.pause = [f"{FACT} " * 100], 0.01
        with client.chat.completions.create(model="m", messages=turns(FACT), stream=True):
            assert (
                httpx.post(
                    f"{url}/check", json={}, headers={"Authorization": "Bearer ours"}
                ).status_code
                == 429
            )
        upstream.pause = 0
        assert upstream.hung_up.wait(10)


def test_any_other_address_needs_a_token(cli):
    result = cli("serve", "--host", "0.0.0.0")
    assert (result.returncode, "FACTCHECK_TOKEN" in result.stderr) == (2, True)
