"""Abstract Meaning Representation, from one of amrlib's parsers."""

import os
from collections.abc import Sequence
from pathlib import Path
from threading import Lock

from factcheck.errors import ModelError
from factcheck.system import plugins
from factcheck.system.downloads import cache_folder, cause_of, hub_closed_if_offline

from .amr_edges import AmrEdges
from .anchoring import Found, ModelExtractor

_RELEASE = "parse_xfm_bart_base-v0_1_0"
_ARCHIVE = (
    f"https://github.com/bjascob/amrlib-models/releases/download/{_RELEASE}/model_{_RELEASE}.tar.gz"
)


class AmrExtractor(ModelExtractor):
    """`folder` holds an amrlib parser; by default, FACTCHECK_AMR_MODEL or the cache's."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        amrlib, self._penman = (plugins.extra(name, "amr") for name in ("amrlib", "penman"))
        self._roles = plugins.extra("penman.models.amr", "amr").model
        path = Path(
            folder or os.environ.get("FACTCHECK_AMR_MODEL") or cache_folder() / f"model_{_RELEASE}"
        )
        if not (path / "amrlib_meta.json").is_file():
            raise ModelError(
                f"There is no amrlib parser in {path}. Run: mkdir -p '{path}' "
                f"&& curl -L {_ARCHIVE} "
                f"| tar -xz --strip-components=1 -C '{path}'"
            )
        super().__init__()
        try:
            with hub_closed_if_offline():  # a parser's folder only names its tokenizer
                self._parser = amrlib.load_stog_model(str(path))
        except Exception as error:  # each file's reader has its own exception types
            raise ModelError(
                f"The amrlib parser in {path}, or its tokenizer, cannot be loaded "
                f"({cause_of(error)}). With a network connection, run: factcheck download "
                "--extractor amr. If that fails too, unpack the parser again."
            ) from error
        # AMR repeats itself. amrlib lifts BART's ban on that where transformers 5 no longer looks.
        if generation := getattr(self._parser.model, "generation_config", None):
            generation.no_repeat_ngram_size = 0
        self._parsing = Lock()
        self.fingerprint = f"amr-1 {path.name}"

    def parse(self, statements: Sequence[str]) -> list[str | None]:
        with self._parsing:
            return list(self._parser.parse_sents(list(statements), add_metadata=False))

    def triples(self, statements: Sequence[str]) -> Sequence[Sequence[Found]]:
        return list(map(self._edges, statements, self.parse(statements)))

    def _edges(self, statement: str, notation: str | None) -> list[Found]:
        """A sentence that the parser fails on has no edges, and is then checked whole."""
        try:
            graph = self._penman.decode(notation or "", model=self._roles)
        except self._penman.DecodeError:
            return []
        return list(AmrEdges(graph, statement))
