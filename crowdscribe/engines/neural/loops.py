"""Noticing that a decoder has begun to repeat itself."""

from collections.abc import Sequence

_LONGEST_PHRASE = 40  # tokens
_LEAST_REPEATS = 4
_LEAST_TOKENS = 24  # people do say "no, no, no, no", and numbers with many zeros


def looping_tail(tokens: Sequence[int]) -> int:
    """How many tokens at the end only say again what came before them."""
    for period in range(1, min(_LONGEST_PHRASE, len(tokens) // _LEAST_REPEATS) + 1):
        length = max(period * _LEAST_REPEATS, _LEAST_TOKENS)
        if len(tokens) >= length and tokens[-length:-period] == tokens[period - length :]:
            return length - period
    return 0
