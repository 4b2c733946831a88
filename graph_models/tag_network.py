"""The tagger's network, and what it reads: the states of the encoder's lower, unadapted layers."""

import typing
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from factcheck.claims.tags import Kind, Tag, Utterance
from factcheck.text.rewrite import Edit, Rewrite, Span

from .deberta import TAGGER_LAYERS, WIDTH
from .encoder import Encoder, load_tokenizer

TAGS = list(Tag)
_KINDS = typing.get_args(Kind)
_PROMPT_WORDS, _PROMPT_LENGTH = 24, 300
_MAX_TOKENS = 512
_SIZE, _MEMORY = 192, 128

Result = TypeVar("Result")


class Tokenised(NamedTuple):
    ids: list[int]
    roles: Tensor
    """For each token, the utterance's kind and whether the token is its own or its prompt's."""
    own: list[tuple[int, Span]]
    """The position of each of its own tokens, and that token's place in the text."""


class UtteranceReader:
    def __init__(self) -> None:
        self._tokenizer, self._encoder = load_tokenizer(), Encoder(layers=TAGGER_LAYERS)

    def read(
        self, utterances: Sequence[Utterance], use: Callable[[Utterance, Tokenised, Tensor], Result]
    ) -> list[Result]:
        """Return what `use` makes of each utterance's tokens and their states."""
        tokenised = list(map(self._tokenised, utterances))
        return self._encoder.read(
            [each.ids for each in tokenised],
            lambda at, states: use(utterances[at], tokenised[at], states.cpu().half()),
        )

    def _tokenised(self, utterance: Utterance) -> Tokenised:
        """A text that is too long for the encoder is not read, and so has no tokens of its own."""
        text = _with_symbols_named(utterance.text)
        prompt = " ".join(utterance.prompt[-_PROMPT_LENGTH:].split()[-_PROMPT_WORDS:])
        pair = (_with_symbols_named(prompt).text, text.text) if prompt else (text.text, None)
        encoding = self._tokenizer.encode(*pair)
        if len(encoding.ids) > _MAX_TOKENS:
            return Tokenised(encoding.ids[:1], torch.zeros(1, dtype=torch.long), [])
        is_own = [side == bool(prompt) for side in encoding.sequence_ids]
        own = [
            (at, text.to_source((start + text.text.startswith(" ", start), end)))
            for at, (start, end) in enumerate(encoding.offsets)
            if is_own[at] and text.text[start:end].strip()
        ]
        return Tokenised(encoding.ids, 2 * _KINDS.index(utterance.kind) + torch.tensor(is_own), own)


def _with_symbols_named(text: str) -> Rewrite:
    """The encoder has seen few emoji, but it can read "thumbs up sign"."""
    symbols = (at for at, each in enumerate(text) if unicodedata.category(each) == "So")
    names = (Edit(at, at + 1, f" {unicodedata.name(text[at]).lower()}") for at in symbols)
    return Rewrite(text, names)


class TagNetwork(nn.Module):
    """Takes a batch of one length, so it needs no padding."""

    def __init__(self) -> None:
        super().__init__()
        self.read_state = nn.Sequential(nn.Dropout(0.25), nn.Linear(WIDTH, _SIZE))
        self.read_role = nn.Embedding(2 * len(_KINDS), _SIZE)
        self.recur = nn.LSTM(_SIZE, _MEMORY, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(0.15)
        self.classify = nn.Sequential(
            nn.Linear(_SIZE + 4 * _MEMORY, _SIZE),
            nn.GELU(),
            self.dropout,
            nn.Linear(_SIZE, len(TAGS)),
        )

    def forward(self, states: Tensor, roles: Tensor) -> Tensor:
        """Return each token's log probability of each tag."""
        read = self.read_state(functional.layer_norm(states.float(), (WIDTH,)))
        tokens = self.dropout(functional.gelu(read + 0.3 * self.read_role(roles)))
        around = self.recur(tokens)[0]
        whole = around.amax(1, keepdim=True).expand_as(around)
        logits: Tensor = self.classify(torch.cat([tokens, around, whole], 2))
        return logits.log_softmax(2)
