"""spaCy's English pipeline: getting it, and running it."""

import asyncio
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from threading import Lock
from typing import Any

import spacy
from cachetools import LRUCache
from rich.console import Console
from rich.progress import Progress
from spacy.tokens import Doc

from factcheck.system.checksums import damage_in
from factcheck.system.downloads import fetch_once, verify

NAME, VERSION = "en_core_web_sm", "3.8.0"
# The model is not on PyPI. conda-forge's build is, and needs no conda to unpack.
_PACKAGE = f"spacy-model-{NAME}-{VERSION}-pyhd8ed1ab_0.conda"
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
_PIPELINE = f"{NAME}/{NAME}-{VERSION}"
# Split at its hyphen, "co-authored" is parsed as two verbs.
_PREFIXED = re.compile(r"(?:[Cc]o|[Rr]e|[Pp]re|[Dd]e|[Nn]on)-[a-z]+")
# Every file that `Parser` loads. spaCy itself accepts weights with any numbers in them.
_FILES = {
    "attribute_ruler/patterns": "f8b97f7ebef9b8536bba5f0fc1e73af6183563e96e2325bcbb021b8c6dbc6683",
    "config.cfg": "65c545ca2da5bd4b87b22d4917318605360b37dee6ed6b18516a036f87319f79",
    "meta.json": "7456349002fa8cf31111051bd37fdbea67a1b7f7a0a60ce235466f98a6758125",
    "ner/cfg": "a7172edadafba9f472e9ac0f2660eec04b6405e471be9e20267b79c67288d22d",
    "ner/model": "cd93e9ca9126c69f1d10a1039ef67c3d9ec1223b44d079856705970f0f19ff4e",
    "ner/moves": "d82b13473ebd33e0396004dd22f00c71fe3c1251742bf1f7c4554f23fd3b0af4",
    "parser/cfg": "e2a240ef01f95e58f5dd4c9d6e90d61f597b8d998966570d3009dd81e8879780",
    "parser/model": "e0098910535a863d430082ece57455d5fa071cd4ca3a0054e80582076c752b1e",
    "parser/moves": "ec41318c32eb7f9e4d8f050b2e8466ee67954d2d3455c1aec73abf46c82dd67f",
    "tagger/cfg": "d484c3d9391f37bf9c727aa2eb4c477a24cb103020f95e52dc37842818b50118",
    "tagger/model": "1ec3d93f38cebe172f2b5c89d84be72856ce42c8f1a64f1699f1d98a771f36b7",
    "tok2vec/cfg": "f8a5a26e3056eb6fb06deeb3dbccfd88ae74900200c98c70b5966bbb7ec9d4de",
    "tok2vec/model": "e84fc06eb319c94d28e460fc334e292120b01f18baa5dc8b50c977459820a090",
    "tokenizer": "b014e8bba4958b120af2d0c1c63eabb7c00379f2bacaf10df7c5325efd2ea467",
    "vocab/key2row": "76be8b528d0075f7aae98d6fa57a6d3c83ae480a8469e668d7b0af968995ac71",
    "vocab/lookups.bin": "fce9c883c56165f29573cc938c2a1c9d417ac61bd8f56b671dd5f7996de70682",
    "vocab/strings.json": "b1966d1f07a05b68576df07f43f40203b4e11124ad82cc839e8312ad8d7fdae7",
    "vocab/vectors": "14772b683e726436d5948ad3fff2b43d036ef2ebbe3458aafed6004e05a40706",
    "vocab/vectors.cfg": "ff4359091952c8cd16f1f0482f5770fb82d1707368d5cca3c46aa501f552e3c5",
}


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
    verify(folder, {_PACKAGE: _SHA256})
    package_streaming.extract(archive, folder)
    archive.unlink()


def _location() -> Path:
    with suppress(PackageNotFoundError):
        installed = Path(str(distribution(NAME).locate_file(_PIPELINE)))
        if not damage_in(installed, _FILES):
            return installed
    inside = f"site-packages/{_PIPELINE}"
    checksums = {f"{inside}/{name}": sha256 for name, sha256 in _FILES.items()}
    return fetch_once(f"{NAME}-{VERSION}", _download, checksums) / inside


class Parser:
    """Tags and parses. Entities are found only on request, since that doubles the cost."""

    def __init__(self) -> None:
        self._nlp = spacy.load(_location(), exclude=["senter", "lemmatizer"])
        tokenizer: Any = self._nlp.tokenizer  # spaCy types it as a bare function
        tokenizer.token_match = _PREFIXED.fullmatch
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
