"""spaCy's English pipeline: getting it, and running it."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from threading import Lock

import spacy
from cachetools import LRUCache
from rich.console import Console
from rich.progress import Progress
from spacy.tokens import Doc

from factcheck.system.downloads import fetch_once, verify

NAME, VERSION = "en_core_web_sm", "3.8.0"
# The model is not on PyPI. conda-forge's build is, and needs no conda to unpack.
_PACKAGE = f"spacy-model-{NAME}-{VERSION}-pyhd8ed1ab_0.conda"
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"


def _download(folder: Path) -> None:
    from rattler import Channel, Client, package_streaming

    url = f"{Channel('conda-forge').base_url}noarch/{_PACKAGE}"
    archive = folder / _PACKAGE
    # On its own thread, because the caller's may already run an event loop.
    with (
        Progress(console=Console(stderr=True), transient=True) as bar,
        ThreadPoolExecutor(1) as pool,
    ):
        bar.add_task(f"Downloading {NAME} (13 MB)", total=None)
        pool.submit(
            asyncio.run, package_streaming.download_to_path(Client(), url, archive)
        ).result()
    verify(archive, _SHA256)
    package_streaming.extract(archive, folder)
    archive.unlink()


def _location() -> str | Path:
    try:
        if version(NAME) == VERSION:
            return NAME
    except PackageNotFoundError:
        pass
    folder = fetch_once(f"{NAME}-{VERSION}", _download)
    return folder / "site-packages" / NAME / f"{NAME}-{VERSION}"


class Parser:
    """Tags and parses. Entities are found only on request, since that doubles the cost."""

    def __init__(self) -> None:
        self._nlp = spacy.load(_location(), exclude=["senter", "lemmatizer"])
        self._lock = Lock()
        # A question comes again with each of its answers, and a sentence in each corrected draft.
        self._recent: LRUCache[str, Doc] = LRUCache(256)

    def parse(self, texts: Sequence[str]) -> list[Doc]:
        with self._lock:
            parsed = {text: self._recent[text] for text in texts if text in self._recent}
            docs = [self._nlp.make_doc(text) for text in dict.fromkeys(texts) if text not in parsed]
            for doc in docs:
                # The segmenter has settled the boundaries; left alone, the parser adds its own.
                for token in doc[1:]:
                    token.is_sent_start = False
            parsed |= {doc.text: doc for doc in self._nlp.pipe(docs, disable=["ner"])}
            self._recent.update(parsed)
        return [parsed[text] for text in texts]

    def find_entities(self, doc: Doc) -> None:
        with self._lock:
            if not doc.has_annotation("ENT_IOB"):
                self._nlp.get_pipe("ner")(doc)
