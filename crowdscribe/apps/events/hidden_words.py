"""Hiding a project's names in captions, where one name may run over several words or lines."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from crowdscribe.redaction.terms import Finder
from crowdscribe.redaction.tokens import tokens_of


def with_names_hidden(texts: Sequence[str], finder: Finder, language: str) -> list[str]:
    """As many texts as were given. The tag goes in the one where its name begins."""
    hidden = list(texts)
    if not finder:
        return hidden
    whole = " ".join(texts)
    edges = list(accumulate((len(text) + 1 for text in texts), initial=0))
    tokens = tokens_of(whole, language)
    for match in reversed(finder.matches(whole, tokens)):
        start, end = tokens[match.places[0]].start, tokens[match.places[-1]].end
        first, last = bisect_right(edges, start) - 1, bisect_right(edges, end - 1) - 1
        before, after = hidden[first][: start - edges[first]], hidden[last][end - edges[last] :]
        hidden[first : last + 1] = [""] * (last + 1 - first)
        if first < last:
            marks, _, hidden[last] = after.partition(" ")
            after = marks
        hidden[first] = before + match.tag + after
    return hidden
