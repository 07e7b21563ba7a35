"""Writes one source as an ELAN annotation file (EAF 2.8)."""

import mimetypes
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from typing import NamedTuple
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from crowdscribe.formats.writers.marks import Entry, Mark
from crowdscribe.formats.writers.passage import UniqueNames, one_line

_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv2.8.xsd",
}


class _Annotation(NamedTuple):
    start: int  # milliseconds
    end: int
    text: str


@dataclass
class _Tier:
    """A speaker's utterances with their words, or else marks. On one tier, nothing may overlap."""

    speaker: str | None  # "" where nobody is named, and None for marks
    annotations: list[_Annotation] = field(default_factory=list)
    words: list[_Annotation] = field(default_factory=list)


def elan_text(entries: Sequence[Entry], media: str) -> str:
    """`media` is the sound's path from the file's folder, or empty."""
    date = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element(
        "ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="", DATE=date, FORMAT="2.8", VERSION="2.8"
    )
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if media:
        url, kind = quote(media, errors="replace"), mimetypes.guess_type(media)[0] or "unknown"
        urls = {"MEDIA_URL": f"file:./{url}", "RELATIVE_MEDIA_URL": f"./{url}"}
        SubElement(header, "MEDIA_DESCRIPTOR", urls, MIME_TYPE=kind)
    used = _add_tiers(root, list(_described(_tiers(entries))))
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(used)
    for kind in ("utterance", "word", "remark"):
        terms = {"CONSTRAINTS": "Included_In"} if kind == "word" else {}
        SubElement(root, "LINGUISTIC_TYPE", terms, LINGUISTIC_TYPE_ID=kind, TIME_ALIGNABLE="true")
    SubElement(root, "CONSTRAINT", STEREOTYPE="Included_In", DESCRIPTION="Within the parent's time")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _tiers(entries: Iterable[Entry]) -> list[_Tier]:
    """A speaker whose clips overlap gets a second tier."""
    tiers: list[_Tier] = []
    for entry in sorted(entries, key=lambda entry: entry.start):
        start = reached = round(1000 * entry.start)
        words = []
        if isinstance(entry, Mark):
            speaker, text = None, entry.cause
        else:
            speaker, text = entry.speaker or "", entry.readable
            for word in entry.words:
                begun = max(round(1000 * word.start), reached)
                reached = max(round(1000 * word.end), begun + 1)
                words.append(_Annotation(begun, reached, word.text))
        free = (one for one in tiers if one.speaker == speaker and one.annotations[-1].end <= start)
        if not (tier := next(free, None)):
            tiers.append(tier := _Tier(speaker))
        end = max(round(1000 * entry.end), reached, start + 1)
        tier.annotations.append(_Annotation(start, end, text))
        tier.words += words
    return sorted(tiers, key=lambda tier: tier.speaker is None)


def _described(tiers: Iterable[_Tier]) -> Iterator[tuple[dict[str, str], list[_Annotation]]]:
    names = UniqueNames()
    for tier in tiers:
        if tier.speaker is None:
            name = names.take("remarks")
            yield {"TIER_ID": name, "LINGUISTIC_TYPE_REF": "remark"}, tier.annotations
            continue
        speaker = one_line(tier.speaker)
        name, who = names.take(speaker or "utterances"), {"PARTICIPANT": speaker} if speaker else {}
        yield {"TIER_ID": name, "LINGUISTIC_TYPE_REF": "utterance"} | who, tier.annotations
        child = {"TIER_ID": names.take(f"{name} - words"), "PARENT_REF": name}
        yield child | {"LINGUISTIC_TYPE_REF": "word"} | who, tier.words


def _add_tiers(root: Element, tiers: Sequence[tuple[dict[str, str], list[_Annotation]]]) -> int:
    """Gives the number of annotations. Each has its own time slots, so that it can move alone."""
    order, numbers = SubElement(root, "TIME_ORDER"), count(1)
    slots: list[tuple[int, str, Element]] = []
    for attributes, annotations in tiers:
        tier = SubElement(root, "TIER", attributes)
        for start, end, text in annotations:
            holder, name = SubElement(tier, "ANNOTATION"), f"a{next(numbers)}"
            annotation = SubElement(holder, "ALIGNABLE_ANNOTATION", ANNOTATION_ID=name)
            SubElement(annotation, "ANNOTATION_VALUE").text = one_line(text)
            slots += [(start, "TIME_SLOT_REF1", annotation), (end, "TIME_SLOT_REF2", annotation)]
    for number, (time, side, annotation) in enumerate(sorted(slots, key=lambda slot: slot[0]), 1):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
        annotation.set(side, f"ts{number}")
    return len(slots) // 2
