"""A model's tokens: which begin a word, which are punctuation, and which differ only in case."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import regex
import torch
from tokenizers import Tokenizer
from torch import Tensor

from crowdscribe.engines.neural.folder import TOKENIZER
from crowdscribe.engines.neural.weights import DEVICE

_SPACES = "▁Ġ"  # as SentencePiece and byte-level BPE write one
_MARK = regex.compile(r"\s?[.,;:!?¿¡…\"“”„«»\-–—。、，！？；：،؟।]+")


class Vocabulary:
    def __init__(self, folder: Path, size: int) -> None:
        self._tokenizer = _read_tokenizer(folder)
        self._tokenizer.encode_special_tokens = True  # What people type is only ever text.
        pieces = [self._tokenizer.id_to_token(token) or " " for token in range(size)]
        self.texts = self._tokenizer.decode_batch([[token] for token in range(size)], False)
        self.special = set(self._tokenizer.get_added_tokens_decoder()) & {
            token for token, text in enumerate(self.texts) if text.startswith("<")
        }
        self.opens_word = [piece[0] in _SPACES for piece in pieces]
        self.is_mark = [_MARK.fullmatch(text) is not None for text in self.texts]
        self.without_marks = self.forbidding([at for at in range(size) if self.is_mark[at]])
        keys = list(zip(self.opens_word, map(str.strip, self.texts), strict=True))
        token_of = {key: token for token, key in enumerate(keys)}
        self._twins = [
            token_of.get((opens, text[0].swapcase() + text[1:]), token)
            if text[:1].swapcase() != text[:1]
            else token
            for token, (opens, text) in enumerate(keys)
        ]

    def forbidding(self, tokens: Sequence[int]) -> Tensor:
        """To add to the logits."""
        bias = torch.zeros(len(self.texts), device=DEVICE)
        bias[list(tokens)] = -torch.inf
        return bias

    def in_either_case(self, probabilities: Tensor, tokens: Sequence[int]) -> Tensor:
        """Each row's probability of its token."""
        pairs = torch.tensor([(token, self._twins[token]) for token in tokens], device=DEVICE)
        return probabilities.gather(1, pairs).sum(1) / (1 + (pairs[:, 0] == pairs[:, 1]))

    def twin(self, token: int) -> int:
        """The same in the other case, or else itself."""
        return self._twins[token]

    def same(self, token: int, other: int) -> bool:
        return other in (token, self._twins[token])

    def encode(self, word: str, spaced: bool) -> list[int]:
        return list(self._tokenizer.encode(" " * spaced + word, add_special_tokens=False).ids)

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(tokens))).strip()


def _read_tokenizer(folder: Path) -> Any:
    if (folder / TOKENIZER).is_file():
        return Tokenizer.from_file(str(folder / TOKENIZER))
    from transformers import WhisperTokenizer

    return WhisperTokenizer.from_pretrained(folder).backend_tokenizer
