"""The tagger: which words of a message assert something, and what the others do."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from threading import Lock

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor

from factcheck.claims.tags import ASSERTING, POSSIBLE, Stretch, Tag, Utterance
from factcheck.system.checksums import sha256_of

from . import shipped
from .tag_network import TAGS, TagNetwork, Tokenised, UtteranceReader

SHIPPED = shipped.FOLDER / "tagger.safetensors"
_INSIDE_A_WORD = re.compile(r"(?<=\w)(?:\w|['’.,:/-]\w)|(?<=\w['’.,:/-])\w|(?<=[$€£#])\d")
# In log odds. Passing what was never read is worse than checking what claims nothing.
_FOR_CHECKING = 0.5
_CHANGE = 2.5  # what a change of tag costs, so that one unsure word makes no stretch of its own


class LSTMTagger:
    def __init__(self) -> None:
        self.fingerprint = f"lstm {sha256_of(shipped.verified(SHIPPED))[:16]}"
        self._reader, self._network = UtteranceReader(), TagNetwork().eval()
        self._network.load_state_dict(load_file(SHIPPED))
        # A conversation's earlier turns come again with each request.
        self._recent: LRUCache[Utterance, list[Stretch]] = LRUCache(8192)
        self._lock = Lock()

    def tag(self, utterances: Sequence[Utterance]) -> list[list[Stretch]]:
        with self._lock:
            found = {each: self._recent[each] for each in utterances if each in self._recent}
        new = [each for each in dict.fromkeys(utterances) if each not in found]
        found |= zip(new, self._reader.read(new, self._tag), strict=True)
        with self._lock:
            self._recent.update(found)
        return [found[each] for each in utterances]

    def _tag(self, utterance: Utterance, tokens: Tokenised, states: Tensor) -> list[Stretch]:
        text, is_result = utterance.text, utterance.kind == "tool"
        _, roles, own = tokens
        # A tag changes only where a word starts.
        words = {
            start: at for at, (start, _) in reversed(own) if not _INSIDE_A_WORD.match(text, start)
        }
        if not words:  # what was not read is taken the safe way
            return [Stretch((0, len(text)), Tag.FAILED if is_result else Tag.CLAIM)]
        starts = sorted(words)
        scores = self._network(states[None], roles[None])[0, [words[at] for at in starts]].numpy()
        scores = scores + [
            _FOR_CHECKING * (tag in ASSERTING) if tag in POSSIBLE[utterance.kind] else -np.inf
            for tag in TAGS
        ]
        path = _best_path(scores, np.inf if is_result else _CHANGE)
        runs = [
            (next(run)[1], tag)
            for tag, run in groupby(zip(path, starts, strict=True), itemgetter(0))
        ]
        # Each runs up to the next, so that it takes in any character that the tokenizer dropped.
        bounds = [0, *(start for start, _ in runs[1:]), len(text)]
        return [
            Stretch((start, start + len(text[start:end].rstrip())), TAGS[tag])
            for (start, end), (_, tag) in zip(pairwise(bounds), runs, strict=True)
        ]


def _best_path(scores: NDArray[np.floating], change: float) -> list[int]:
    """Viterbi's algorithm, with one cost for every change of tag."""
    totals, sources = scores[0], []
    for word in scores[1:]:
        changed = totals.max() - change
        sources.append(np.where(totals >= changed, np.arange(len(totals)), totals.argmax()))
        totals = np.maximum(totals, changed) + word
    path = [int(totals.argmax())]
    for source in reversed(sources):
        path.append(int(source[path[-1]]))
    return path[::-1]
