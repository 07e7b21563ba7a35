"""What suggestions find in sentences that a language model wrote and labelled.

    python -m benchmarks.privacy.suggestions

The rules were not changed after these sentences were written, but the same model wrote both.
"""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from crowdscribe.redaction.suggestions import suggestions_in
from crowdscribe.text.normalise import spoken_form

LABEL = re.compile(r"\{(\w+) ([^}]*)\}")
TITLE = re.compile(r"(?:Dr\.|Mrs\.|Don|doctora?|señora|the) ")
KINDS = ("person", "place", "date", "number")


def pieces(text: str) -> Iterator[tuple[str, str]]:
    """Each with its kind, or with none. A title need not be hidden."""
    parts = LABEL.split(text)
    for before, kind, labelled in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
        title = TITLE.match(labelled)
        yield "", before + (title[0] if title else "")
        yield kind, labelled[title.end() if title else 0 :]
    yield "", parts[-1]


def count(rows: list[dict[str, str]], write: Callable[[str, str], str]) -> Counter[str]:
    """One is found if suggestions, of any kind, cover all of its letters and digits."""
    counts: Counter[str] = Counter()
    for row in rows:
        text, labels = "", []
        for kind, piece in pieces(row["text"]):
            start, text = len(text), text + write(piece, row["language"])
            if kind:
                labels.append((kind, {at for at in range(start, len(text)) if text[at].isalnum()}))
        found = [set(range(one.start, one.end)) for one in suggestions_in(text, row["language"])]
        for kind, letters in labels:
            counts[kind] += 1
            counts[f"{kind} found"] += letters <= set().union(*found)
        counts["suggested"] += len(found)
        counts["needless"] += sum(all(one.isdisjoint(own) for _, own in labels) for one in found)
    return counts


def main() -> None:
    with Path(__file__).with_name("sentences.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, dialect="excel-tab"))
    forms: dict[str, Callable[[str, str], str]] = {
        "written": lambda piece, _: piece,
        "spoken": lambda piece, language: spoken_form(piece, language) + " ",
    }
    print("form", "language", *KINDS, "needless", sep="\t")
    for form, write in forms.items():
        for language in ("en", "es"):
            counts = count([row for row in rows if row["language"] == language], write)
            shares = (f"{counts[f'{kind} found']}/{counts[kind]}" for kind in KINDS)
            print(form, language, *shares, f"{counts['needless']}/{counts['suggested']}", sep="\t")


if __name__ == "__main__":
    main()
