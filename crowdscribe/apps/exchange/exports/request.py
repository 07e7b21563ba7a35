"""What to export. The page, the API and the command all ask in these terms."""

from dataclasses import dataclass
from typing import NamedTuple

from crowdscribe.errors import InputError


class Format(NamedTuple):
    label: str
    group: str
    about: str


TABLES, TEXT, TIMED, TRAINING = "Tables", "To read", "With times", "Training sets, with audio"
FORMATS = {
    "tsv": Format("TSV", TABLES, "A row for each clip or answer"),
    "csv": Format("CSV", TABLES, "The same, for Excel"),
    "jsonl": Format("JSON Lines", TABLES, "The same, for scripts"),
    "txt": Format("Plain text", TEXT, "A line for each clip, with the speakers"),
    "srt": Format("SRT", TIMED, "Subtitles for video players"),
    "vtt": Format("WebVTT", TIMED, "Subtitles for the web"),
    "ctm": Format("CTM", TIMED, "Each word's time and confidence, for sclite"),
    "textgrid": Format("TextGrid", TIMED, "Utterances and words, for Praat and ELAN"),
    "kaldi": Format("Kaldi", TRAINING, "A data directory, also for ESPnet and lhotse"),
    "nemo": Format("NeMo", TRAINING, "A manifest and WAV files"),
    "audiofolder": Format("Hugging Face", TRAINING, "An audiofolder of FLAC files"),
}
CONTENTS = {
    "consensus": "Consensus",
    "answers": "Raw answers",
    "machine": "Machine transcripts",
}


@dataclass(frozen=True)
class ExportRequest:
    format: str
    content: str = "consensus"
    recording: str = ""
    min_confidence: float = 0
    pseudonymise: bool = False
    with_unchecked: bool = (
        False  # Training sets otherwise leave out drafts that nobody has checked.
    )

    def __post_init__(self) -> None:
        if self.format not in FORMATS or self.content not in CONTENTS:
            raise InputError(f"there is no export of {self.content!r} as {self.format!r}")
        if self.content == "answers" and self.group != TABLES:
            raise InputError("raw answers come as a table: choose TSV, CSV or JSON Lines")
        if not 0 <= self.min_confidence <= 1:
            raise InputError("a confidence is a number from 0 to 1")
        if self.min_confidence and self.content != "consensus":
            raise InputError("only the consensus has a confidence to filter by")

    def __str__(self) -> str:
        terms = [
            f"{CONTENTS[self.content]} as {FORMATS[self.format].label}",
            self.recording and f"recording {self.recording}",
            self.min_confidence and f"confidence at least {self.min_confidence:g}",
            self.pseudonymise and self.content == "answers" and "workers pseudonymised",
            self.with_unchecked and self.group == TRAINING and "with unchecked drafts",
        ]
        return ", ".join(str(term) for term in terms if term)

    @property
    def group(self) -> str:
        return FORMATS[self.format].group

    @property
    def streams(self) -> bool:
        """The others need each clip's audio, and so are made by a job."""
        return self.group in (TABLES, TEXT)
