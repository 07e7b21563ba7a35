"""From transcripts to the files of any format but a training set, and from files to a ZIP."""

import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, NamedTuple

from crowdscribe.formats.writers.annotations import nist
from crowdscribe.formats.writers.annotations.elan import elan_text
from crowdscribe.formats.writers.annotations.json_words import json_text
from crowdscribe.formats.writers.annotations.textgrid import textgrid_lines
from crowdscribe.formats.writers.catalogue import FORMATS
from crowdscribe.formats.writers.documents.plain_text import paragraph_lines, plain_text_lines
from crowdscribe.formats.writers.marks import Entry, Mark, passages_in, with_unchecked_marked
from crowdscribe.formats.writers.passage import ExportFile, UniqueNames, file_stem, text_file
from crowdscribe.formats.writers.subtitles.cues import cues_of
from crowdscribe.formats.writers.subtitles.files import to_srt, to_webvtt
from crowdscribe.formats.writers.subtitles.pacing import hurried, paced
from crowdscribe.formats.writers.tables import passage_rows, table_lines
from crowdscribe.text.plurals import quantity


class Source(NamedTuple):
    """A recording or an imported clip, with its passages and holes in order of time."""

    name: str
    seconds: float
    entries: Sequence[Entry]
    media: str = ""  # the path of its sound, from the folder of the file that is written


def joint_file(name: str, file_format: str, entries: Iterable[Entry]) -> ExportFile:
    """For the formats that hold any number of sources. Those of one source must come together."""
    match file_format:
        case "docx":
            return ExportFile(name, _word_chunks(with_unchecked_marked(entries)))
        case "txt":
            return text_file(name, plain_text_lines(with_unchecked_marked(entries)))
        case "paragraphs":
            return text_file(name, paragraph_lines(with_unchecked_marked(entries)))
        case "ctm":
            return text_file(name, nist.ctm_lines(entries))
        case "stm":
            return text_file(name, nist.stm_lines(entries))
        case "rttm":
            return text_file(name, nist.rttm_lines(entries))
    return text_file(name, table_lines(passage_rows(passages_in(entries)), file_format))


def _word_chunks(entries: Iterable[Entry]) -> Iterator[bytes]:
    from crowdscribe.formats.writers.documents.word import word_bytes  # slow to load

    yield word_bytes(entries)


def source_files(
    file_format: str, sources: Iterable[Source], remark: Callable[[str], None]
) -> Iterator[ExportFile]:
    """For the formats with a file for each source. `remark` is told what a person should know."""
    names, too_fast = UniqueNames(), 0
    for source in sources:
        entries = list(with_unchecked_marked(source.entries))
        passages = list(passages_in(entries))
        seconds = max([source.seconds, *(entry.end for entry in entries)])
        if not any(passage.readable.strip() for passage in passages):
            remark(f"No word is spoken in what is transcribed of {source.name}.")
        lines: Iterable[str]
        if file_format == "json":
            lines = [json_text(source.name, seconds, source.entries)]
        elif file_format == "eaf":
            lines = [elan_text(entries, source.media)]
        elif file_format == "textgrid":
            lines = textgrid_lines(passages, seconds)
        else:
            cues = paced((cue for passage in passages for cue in cues_of(passage)), seconds)
            too_fast += sum(map(hurried, cues))
            notes = (str(entry) for entry in entries if isinstance(entry, Mark))
            lines = [to_srt(cues) if file_format == "srt" else to_webvtt(cues, notes)]
        stem = names.take(file_stem(source.name))
        yield text_file(f"{stem}.{FORMATS[file_format].extension}", lines)
    if too_fast:
        remark(f"The speech is too fast to read in {quantity(too_fast, 'subtitle')}.")


def write_files(files: Iterable[ExportFile], target: IO[bytes], *, zipped: bool) -> None:
    """Unless they are zipped, there must be only one."""
    if not zipped:
        for file in files:
            target.writelines(file.chunks)
        return
    with zipfile.ZipFile(target, "w") as archive:
        for file in files:
            member = zipfile.ZipInfo(file.name)  # undated, so equal exports are equal files
            member.external_attr = 0o644 << 16
            if not file.name.endswith((".wav", ".flac")):
                member.compress_type = zipfile.ZIP_DEFLATED
            archive.writestr(member, b"".join(file.chunks))
