"""Reads a table with one text for each clip: gold, a reference or a hypothesis."""

from dataclasses import dataclass
from pathlib import Path

from crowdscribe.formats.clip_names import without_signature
from crowdscribe.formats.tables.cells import composed
from crowdscribe.formats.tables.grid import MAX_CELL_CHARACTERS
from crowdscribe.formats.tables.reader import Headings, Table, read_table, shown

# The other headings are those of crowd-kit, Toloka, NeMo and Hugging Face.
TRANSCRIPT_HEADINGS: Headings = {
    "clip": ["clip_id", "task", "audio", "audio_url", "audio_filepath", "file_name"],
    "text": ["transcript", "transcription", "output", "GOLDEN:transcription"],
    "speaker": ["speaker_id"],
}


@dataclass(frozen=True, slots=True)
class Transcript:
    """The text of one clip."""

    clip: str
    text: str
    speaker: str | None = None


def clip_names(table: Table) -> list[str]:
    return list(map(without_signature, table.names("clip")))


def read_transcripts(
    path: Path,
    name: str | None = None,
    language: str = "en",
    longest_text: int = MAX_CELL_CHARACTERS,
) -> list[Transcript]:
    """The transcripts in file order. A row that repeats another exactly is read once."""
    table = read_table(
        path, TRANSCRIPT_HEADINGS, ["clip", "text"], name, None, language, longest_text
    )
    clips, speakers = clip_names(table), table.values("speaker", composed)
    transcripts = list(map(Transcript, clips, table.columns["text"], speakers))
    first_index: dict[str, int] = {}
    for index, transcript in enumerate(transcripts):
        first = first_index.setdefault(transcript.clip, index)
        if first != index and transcripts[first] != transcript:
            raise table.error(
                index,
                f"clip {shown(transcript.clip)} has a different transcript"
                f" in row {table.row_numbers[first]}; keep one of them",
            )
    return [transcripts[index] for index in first_index.values()]
