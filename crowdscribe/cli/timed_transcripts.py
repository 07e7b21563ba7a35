"""`crowdscribe transcribe --format`: whole recordings as timed transcripts, with no site."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import count, starmap
from pathlib import Path

import click
from tqdm import tqdm

from crowdscribe.audio.files import probe, stream_samples
from crowdscribe.audio.samples import SAMPLE_RATE, Samples
from crowdscribe.audio.segmentation import Segment, segment_blocks, segments_at
from crowdscribe.cli.output import is_folder, write_output
from crowdscribe.cli.speakers_option import Speakers, clips_by_speaker
from crowdscribe.engines.drafting import draft_of
from crowdscribe.engines.interface import Recogniser
from crowdscribe.engines.threads import map_in_threads
from crowdscribe.errors import InputError
from crowdscribe.formats.draft import Draft
from crowdscribe.formats.writers.catalogue import FORMATS, OTHER_NAMES, TRAINING
from crowdscribe.formats.writers.files import Source, joint_file, source_files
from crowdscribe.formats.writers.marks import Entry
from crowdscribe.formats.writers.passage import (
    Passage,
    TimedWord,
    evenly_timed,
    file_stem,
    numbered_speaker,
)
from crowdscribe.fusion.drafts.drafted import Drafted
from crowdscribe.fusion.drafts.times import times_from_draft
from crowdscribe.text.normalise import spoken_words
from crowdscribe.text.words import join_words

_FORMATS = [name for name, about in FORMATS.items() if about.group != TRAINING]
FORMAT_NAMES = [*_FORMATS, *(other for other, name in OTHER_NAMES.items() if name in _FORMATS)]
STANDARD_OUTPUT = Path("-")


def chosen_format(named: str | None, output: Path, audio: Mapping[str, Path]) -> str:
    """The one that was named, or else the path's. What could not be written is refused now."""
    name = named or output.suffix.lower().removeprefix(".")
    if name not in FORMAT_NAMES:
        raise InputError(f"{output}: its name does not say which format; give --format")
    if output.exists() and any(map(output.samefile, audio.values())):
        raise InputError(f"{output}: is the recording itself, and would be overwritten")
    name = OTHER_NAMES.get(name, name)
    is_binary = name == "docx" or not _is_one_file(name, audio)
    if is_binary and output == STANDARD_OUTPUT and sys.stdout.isatty():
        raise InputError("this is not text that a terminal can show: give -o PATH")
    return name


def write_transcripts(
    audio: Mapping[str, Path],
    recogniser: Recogniser,
    threads: int,
    language: str,
    file_format: str,
    output: Path,
    speakers: Speakers | None,
) -> None:
    """`audio` has each recording by its name."""
    is_one_file = _is_one_file(file_format, audio)
    folder = (output if is_folder(output, is_one_file) else output.parent).resolve()
    names = map(numbered_speaker, count())  # One recording's first speaker is not the next one's.

    def source(name: str, path: Path) -> Source:
        turns = None
        if speakers:
            name_of: defaultdict[int, str] = defaultdict(names.__next__)
            clips = clips_by_speaker(path, speakers, allow_silence=True)
            turns = {(start, end): name_of[who] for start, end, who in clips}
        transcribed = _transcribed(name, path, recogniser, threads, language, turns)
        return transcribed._replace(media=os.path.relpath(path, folder))

    sources = starmap(source, audio.items())
    if FORMATS[file_format].file_for_each_source:
        files = source_files(file_format, sources, _say)
    else:
        stem = file_stem(next(iter(audio))) if len(audio) == 1 else "transcripts"
        name = f"{stem}.{FORMATS[file_format].extension}"
        files = iter([joint_file(name, file_format, _entries(sources))])
    write_output(files, output, is_one_file=is_one_file)


def _is_one_file(file_format: str, audio: Mapping[str, Path]) -> bool:
    return len(audio) == 1 or not FORMATS[file_format].file_for_each_source


def _entries(sources: Iterator[Source]) -> Iterator[Entry]:
    for source in sources:
        if not source.entries:
            _say(f"No speech was found in {source.name}.")
        yield from source.entries


def _transcribed(
    name: str,
    path: Path,
    recogniser: Recogniser,
    threads: int,
    language: str,
    turns: Mapping[tuple[float, float], str] | None,
) -> Source:
    """Without `turns`, each with its speaker, it is cut at its pauses as it is read."""
    length = 0

    def sound() -> Iterator[Samples]:
        nonlocal length
        for block in stream_samples(path, allow_silence=True):
            length += len(block)
            yield block

    def hear(clip: Segment) -> tuple[float, float, Draft]:
        return clip.start, clip.end, draft_of(recogniser.recognise(clip.samples))

    clips = segment_blocks(sound()) if turns is None else segments_at(sound(), turns)
    passages: list[Passage] = []
    total = round(probe(path).seconds or 0) or None
    with tqdm(desc=name, total=total, unit="s", leave=False, disable=None) as progress:
        for start, end, draft in map_in_threads(hear, clips, threads):
            clip = f"{name}-{len(passages) + 1:04}"
            words = _timed_words(draft, language, start, end)
            spoken = join_words(word.text for word in words)
            place = (clip, name, start, end, turns[start, end] if turns else None, language)
            passages.append(Passage(*place, spoken, draft.text, draft.confidence, words, True))
            progress.update(int(end) - progress.n)
    return Source(name, length / SAMPLE_RATE, passages)


def _timed_words(draft: Draft, language: str, start: float, end: float) -> list[TimedWord]:
    """The spoken ones, each as sure as the written word that it is from."""
    if not (words := spoken_words(draft.text, language)):
        return []
    spans = times_from_draft(words, draft, language, end - start).spans
    spans = spans or evenly_timed(words, end - start)
    places = Drafted(draft).sources(words, language)
    return [
        TimedWord(word, start + begun, start + ended, draft.words[place].confidence)
        for word, (begun, ended), place in zip(words, spans, places, strict=True)
    ]


def _say(remark: str) -> None:
    click.echo(remark, err=True)
