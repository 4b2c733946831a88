"""Each way of calling each SDK, behind one face: make a client, call it, read the text."""

import inspect
import os
from dataclasses import dataclass
from typing import Any

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or importing it reaches for the network

import anthropic
import httpx
import litellm
import openai
import pytest
from google import genai
from langchain_google_genai import ChatGoogleGenerativeAI
from langchain_openai import ChatOpenAI

import factcheck
from factcheck.testing import FakeChecker

litellm.suppress_debug_info = True

# The SDKs leave their connection pools for the collector, and LiteLLM its logging tasks.
LEAVES_CONNECTIONS = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)


@dataclass
class Sdk:
    make: Any
    call: Any
    text: Any
    stream: Any
    piece: Any


def turns(system):
    return [
        {"role": "system", "content": system},
        {"role": "user", "content": "What of the bridge?"},
    ]


def chat_text(response):
    return response.choices[0].message.content


def chat_piece(chunk):
    return chunk.choices[0].delta.content or ""


def openai_chat(kind):
    def call(client, system, **more):
        return client.chat.completions.create(model="m", messages=turns(system), **more)

    return Sdk(
        lambda url: kind(base_url=url, api_key="sk-secret"),
        call,
        chat_text,
        lambda c, s: call(c, s, stream=True),
        chat_piece,
    )


def openai_responses(kind):
    def call(client, system, **more):
        return client.responses.create(model="m", instructions=system, input="What of it?", **more)

    return Sdk(
        lambda url: kind(base_url=url, api_key="sk-secret"),
        call,
        lambda response: response.output_text,
        lambda c, s: call(c, s, stream=True),
        lambda event: getattr(event, "delta", ""),
    )


def claude(kind):
    def call(client, system, **more):
        return client.messages.create(
            model="m", max_tokens=9, system=system, messages=turns("")[1:], **more
        )

    return Sdk(
        lambda url: kind(base_url=url, api_key="sk-secret"),
        call,
        lambda message: "".join(block.text for block in message.content),
        lambda c, s: call(c, s, stream=True),
        lambda event: event.delta.text if event.type == "content_block_delta" else "",
    )


def gemini(models):
    def arguments(system):
        return {"model": "m", "contents": "What of it?", "config": {"system_instruction": system}}

    def make(url):
        transport = {"transport": httpx.AsyncHTTPTransport()}  # or it opens an aiohttp session
        return genai.Client(
            api_key="sk-secret", http_options={"base_url": url, "async_client_args": transport}
        )

    return Sdk(
        make,
        lambda client, system: models(client).generate_content(**arguments(system)),
        lambda response: response.text,
        lambda client, system: models(client).generate_content_stream(**arguments(system)),
        lambda chunk: chunk.text or "",
    )


def lite(method):
    def call(client, system, **more):
        return getattr(client, method)("m", turns(system), **more)

    def make(url):
        settings = {"model": "openai/m", "api_base": url, "api_key": "sk-secret"}
        return litellm.Router([{"model_name": "m", "litellm_params": settings}], num_retries=0)

    return Sdk(make, call, chat_text, lambda c, s: call(c, s, stream=True), chat_piece)


def langchain(prefix, kind=ChatOpenAI):
    return Sdk(
        lambda url: kind(base_url=url, api_key="sk-secret", model="m"),
        lambda model, system: getattr(model, f"{prefix}invoke")(turns(system)),
        lambda message: message.text,
        lambda model, system: getattr(model, f"{prefix}stream")(turns(system)),
        lambda chunk: chunk.text,
    )


def function(url):
    def answer(messages, stream=False):
        with openai.OpenAI(base_url=url, api_key="sk-secret") as client:
            return chat_text(client.chat.completions.create(model="m", messages=messages))

    def pieces(messages):
        client = openai.OpenAI(base_url=url, api_key="sk-secret")
        with client, client.chat.completions.create(model="m", messages=messages, stream=True) as s:
            yield from map(chat_piece, s)

    return lambda messages, stream=False: (pieces if stream else answer)(messages)


SDKS = {
    "openai": openai_chat(openai.OpenAI),
    "openai async": openai_chat(openai.AsyncOpenAI),
    "responses": openai_responses(openai.OpenAI),
    "responses async": openai_responses(openai.AsyncOpenAI),
    "anthropic": claude(anthropic.Anthropic),
    "anthropic async": claude(anthropic.AsyncAnthropic),
    "gemini": gemini(lambda client: client.models),
    "gemini async": gemini(lambda client: client.aio.models),
    "litellm": lite("completion"),
    "litellm async": lite("acompletion"),
    "langchain": langchain(""),
    "langchain async": langchain("a"),
    "langchain gemini": langchain("", ChatGoogleGenerativeAI),
    "function": Sdk(
        function, lambda f, s: f(turns(s)), str, lambda f, s: f(turns(s), stream=True), str
    ),
}


def guarded(client, checker=None, **options):
    return factcheck.wrap(client, checker=checker or FakeChecker(contradicted="purple"), **options)


def wrapped(server, sdk="openai", checker=None, **options):
    return guarded(SDKS[sdk].make(server.url), checker, **options)


async def settled(result):
    return await result if inspect.isawaitable(result) else result


async def each(stream, asynchronous):
    if asynchronous:
        async for item in stream:
            yield item
    else:
        for item in stream:
            yield item
