"""What wrapping adds to `Checker.check`, and how long a stream's first sentence is held back.

Run as `PYTHONPATH=tests python benchmarks/wrapper.py`. The model is a server on loopback.
"""

import time
from collections.abc import Callable
from importlib import import_module
from statistics import median
from typing import Any

from openai import OpenAI

import factcheck

FACTS = " ".join(
    f"Depot {n} opened in {1950 + n} and employs {40 + 3 * n} people." for n in range(60)
)
MESSAGES: Any = [{"role": "system", "content": FACTS}, {"role": "user", "content": "Which depots?"}]
QUESTION = MESSAGES[1]["content"]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(server: Any) -> None:
    checker, plain = factcheck.Checker(), OpenAI(base_url=server.url, api_key="none")
    wrapped = factcheck.wrap(plain, checker=checker, on_fail="redact", warm_up=True)
    reply = "Depot 3 opened in 1953. Depot 9 employs 67 people. Depot 12 has been open since 1962."
    server.replies = [reply]

    def first_words(client: OpenAI) -> None:
        with client.chat.completions.create(model="m", messages=MESSAGES, stream=True) as stream:
            text = ""
            while "." not in text:
                text += next(stream).choices[0].delta.content or ""

    def rounds(*works: Callable[[], object]) -> list[float]:
        timed = [[seconds(work) for work in works] for _ in range(30)]
        return [1000 * median(column) for column in zip(*timed, strict=True)]

    call, check, both = rounds(
        lambda: plain.chat.completions.create(model="m", messages=MESSAGES),
        lambda: checker.check(reply, context=FACTS, question=QUESTION),
        lambda: wrapped.chat.completions.create(model="m", messages=MESSAGES),
    )
    print(
        f"call {call:.1f} ms, check {check:.1f} ms, wrapped {both:.1f} ms: "
        f"{(both - call) / check - 1:+.1%}"
    )
    server.pause = 0.02
    bare, held = rounds(lambda: first_words(plain), lambda: first_words(wrapped))
    print(f"first sentence at 50 events a second: {bare:.0f} ms plain, {held:.0f} ms checked")


if __name__ == "__main__":
    with import_module("providers").provider() as running:
        main(running)
