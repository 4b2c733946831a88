"""Time each interface on made-up input, and on ten times that: `python benchmarks/interfaces.py`.

Name some of the cases to run only those.
"""

import ctypes
import json
import random
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import httpx
import pypdfium2
from graph_scale import name
from processes import measured

import factcheck

TOWNS = "Aberdeen Bergen Cork Derby Essen Faro Ghent".split()
folder = Path()
chance = random.Random(0)
checker = factcheck.Checker()


def depots(count: int) -> list[dict[str, object]]:
    """New ones each time, so that no cache helps."""
    return [
        {"name": name(n), "town": TOWNS[n % 7], "staff": 20 + n % 900}
        for n in chance.sample(range(1 << 24), count)
    ]


def sentence(depot: dict[str, object]) -> str:
    return "{name} works in {town} and manages {staff} people.".format_map(depot)


def prose(count: int) -> tuple[str, list[dict[str, object]]]:
    records = depots(count)
    return " ".join(map(sentence, records)), records


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def written(file: str, text: str) -> Path:
    (path := folder / file).write_text(text)
    return path


def command(*arguments: object) -> float:
    return measured("-m", "factcheck", *arguments, statuses=(0, 1)).seconds


def check(size: int) -> float:
    text, records = prose(size)
    return timed(lambda: checker.check(text, context=records))


def stream(size: int) -> float:
    text, records = prose(size)
    fed = checker.stream(context=records)
    return timed(lambda: [*(fed.feed(f"{word} ") for word in text.split()), fed.close()])


def table(size: int) -> float:
    records = depots(size)
    rows = ("| {name} | {town} | {staff} |\n".format_map(each) for each in records)
    text = "| Name | Town | Staff |\n|---|---|---|\n" + "".join(rows)
    return timed(lambda: checker.check(text, context=records))


def one_sentence(size: int) -> float:
    text, records = prose(size)
    return timed(lambda: checker.check(text.replace(". ", ", and "), context=records))


def records(size: int) -> float:
    text, found = prose(size)
    return timed(lambda: checker.check(text[: text.index(".")], context=found))


def passages(size: int) -> float:
    text = prose(size)[0]
    return timed(lambda: checker.check(text[: text.index(".")], context=text))


def documents(size: int) -> float:
    (place := folder / f"documents-{size}").mkdir()
    for number in range(size):
        text, found = prose(20)
        (place / f"{number}.md").write_text(f"# Region {number}\n\n{text}")
    return timed(lambda: checker.check(sentence(found[0]), context=place))


def conversation(size: int) -> float:
    """Each turn has a question, a tool's result of five records and a reply."""
    messages: list[dict[str, object]] = [{"role": "system", "content": prose(100)[0]}]
    rows = []
    for turn in map(str, range(size)):
        found = depots(5)
        call = {"name": "find_depots", "arguments": json.dumps({"name": found[0]["name"]})}
        messages += [
            {"role": "user", "content": "How big is {name}?".format_map(found[0])},
            {
                "role": "assistant",
                "tool_calls": [{"id": turn, "type": "function", "function": call}],
            },
            {"role": "tool", "tool_call_id": turn, "content": json.dumps(found)},
        ]
        rows.append({"messages": list(messages), "response": sentence(found[0])})
        messages.append({"role": "assistant", "content": sentence(found[0])})
    return timed(lambda: [checker.check_many([row]) for row in rows])


def pdf(size: int) -> float:
    """Each page has a running header, a page number and 40 lines. Every tenth has a table too."""
    document, found = pypdfium2.PdfDocument.new(), depots(40 * size)
    for number in range(size):
        sheet = document.new_page(595, 842)
        on_page = found[40 * number : 40 * number + 40]
        texts = [(60, 800, "Depot handbook"), (300, 30, str(number + 1))]
        texts += [(60, 750 - 14 * n, sentence(each)) for n, each in enumerate(on_page)]
        rows = [list(on_page[0]), *(list(map(str, each.values())) for each in depots(5))]
        for down, row in enumerate(rows * (number % 10 == 0)):
            for across, cell in enumerate(row):
                left, bottom = 60 + 150 * across, 160 - 18 * down
                texts.append((left + 4, bottom + 5, cell))
                frame = pypdfium2.raw.FPDFPageObj_CreateNewRect(left, bottom, 150, 18)
                pypdfium2.raw.FPDFPath_SetDrawMode(frame, 0, True)
                pypdfium2.raw.FPDFPage_InsertObject(sheet, frame)
        for left, bottom, text in texts:
            line = pypdfium2.raw.FPDFPageObj_NewTextObj(document, b"Helvetica", 11)
            pypdfium2.raw.FPDFText_SetText(line, (ctypes.c_ushort * 200)(*map(ord, text)))
            pypdfium2.raw.FPDFPageObj_Transform(line, 1, 0, 0, 1, left, bottom)
            pypdfium2.raw.FPDFPage_InsertObject(sheet, line)
        sheet.gen_content()
    document.save(path := folder / f"{size}.pdf")
    return timed(lambda: checker.check(sentence(found[-1]), context=path))


def graph(size: int) -> float:
    found = depots(size)
    triples = [(each["name"], key, each[key]) for each in found for key in ("town", "staff")]
    return timed(lambda: checker.check(sentence(found[0]), kg=triples))


def gate(size: int) -> float:
    found = depots(size)
    pages = [written(f"{size}-{n}.md", sentence(each)) for n, each in enumerate(found)]
    return command("gate", *pages, "--context", written("depots.json", json.dumps(found)))


def page(size: int) -> float:
    text, found = prose(3)
    lines = f"{checker.check(text, context=found).to_json()}\n" * size
    return command("report", written("reports.jsonl", lines), "-o", folder / "report.html")


def train(size: int) -> float:
    rows = (
        {
            "response": sentence(each | {"town": "Hull"} if n % 2 else each),
            "context": [each],
            "gold": {"hallucinated": bool(n % 2)},
        }
        for n, each in enumerate(depots(size))
    )
    path = written("labelled.jsonl", "\n".join(map(json.dumps, rows)))
    return command("train", path, "-o", folder / "tuned.safetensors")


def server(size: int) -> float:
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    url, serve = f"http://127.0.0.1:{port}", ["-m", "factcheck", "serve", "--port", str(port)]
    with (
        subprocess.Popen([sys.executable, *serve], stderr=subprocess.DEVNULL) as process,
        httpx.Client(timeout=60) as client,
        ThreadPoolExecutor(16) as clients,
    ):
        try:
            while process.poll() is None:
                time.sleep(0.2)
                with suppress(httpx.ConnectError):
                    client.get(f"{url}/health")
                    break
            post = partial(client.post, f"{url}/check")
            rows = [{"response": sentence(each), "context": [each]} for each in depots(size)]
            return timed(lambda: list(clients.map(lambda r: post(json=r).raise_for_status(), rows)))
        finally:
            process.terminate()


CASES = {
    check: (20, "sentences in a response"),
    stream: (20, "sentences, streamed a word at a time"),
    table: (20, "table rows in a response"),
    one_sentence: (20, "clauses in one sentence"),
    records: (5_000, "records, indexed and checked against"),
    passages: (5_000, "sentences of passages, the same"),
    documents: (1_000, "documents in a folder, the same"),
    conversation: (30, "turns of an agent, each checked as it comes"),
    pdf: (50, "pages of a PDF, the same"),
    graph: (5_000, "entities of a graph, the same"),
    server: (40, "requests to the server from 16 clients"),
    gate: (20, "files through `gate`, whole process"),
    page: (2_000, "reports on a page, whole process"),
    train: (40, "rows through `train`, whole process"),
}

if __name__ == "__main__":
    check(2)
    with tempfile.TemporaryDirectory() as made:
        folder = Path(made)
        for case, (size, what) in CASES.items():
            if case.__name__ in (sys.argv[1:] or [case.__name__]):
                print(f"| {size:,} {what} | {case(size):.1f} | {case(10 * size):.1f} |", flush=True)
