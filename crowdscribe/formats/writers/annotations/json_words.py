"""Writes one source as JSON with timed words, in the shape that readers of Whisper's know."""

import json
from collections.abc import Iterator, Sequence

from crowdscribe.formats.writers.marks import Entry, Mark, passages_in
from crowdscribe.formats.writers.passage import Passage, TimedWord
from crowdscribe.formats.writers.written_words import written_words
from crowdscribe.text.languages import commonest_language
from crowdscribe.text.tags import TAG


def json_text(name: str, seconds: float, entries: Sequence[Entry]) -> str:
    passages = list(passages_in(entries))
    languages = [passage.language for passage in passages]
    holes = (entry for entry in entries if isinstance(entry, Mark))
    content = {
        "recording": name,
        "duration": round(seconds, 3),
        "language": commonest_language(languages, languages[0]) if languages else None,
        "segments": list(map(_segment, passages)),
        "missing": [_times(hole) | {"cause": hole.cause} for hole in holes],
    }
    return json.dumps(content, ensure_ascii=False, indent=1) + "\n"


def _segment(passage: Passage) -> dict[str, object]:
    return {
        "clip": passage.clip,
        **_times(passage),
        "speaker": passage.speaker,
        "language": passage.language,
        "text": passage.readable,
        "spoken": passage.text,
        "confidence": _rounded(passage.confidence),
        "unchecked": passage.unchecked,
        "words": [
            {"word": word.text, **_times(word), "confidence": _rounded(word.confidence)}
            for word in _without_tags(written_words(passage))
        ],
    }


def _without_tags(words: list[TimedWord]) -> Iterator[TimedWord]:
    return (word._replace(text=" ".join(TAG.sub("", word.text).split())) for word in words)


def _times(timed: Entry | TimedWord) -> dict[str, object]:
    return {"start": round(timed.start, 3), "end": round(timed.end, 3)}


def _rounded(confidence: float | None) -> float | None:
    return None if confidence is None else round(confidence, 3)
