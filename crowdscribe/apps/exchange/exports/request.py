"""What to export. The page, the API and the command all ask in these terms."""

from dataclasses import dataclass

from crowdscribe.errors import InputError
from crowdscribe.formats.writers.catalogue import FORMATS, TABLES, TRAINING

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
    with_unchecked: bool = False  # Training sets otherwise leave out unchecked drafts.

    def __post_init__(self) -> None:
        if self.format not in FORMATS or self.content not in CONTENTS:
            raise InputError(f"there is no export of {self.content!r} as {self.format!r}")
        if self.content == "answers" and self.group != TABLES:
            raise InputError("raw answers come as a table: choose TSV, CSV or JSON Lines")
        if not 0 <= self.min_confidence <= 1:
            raise InputError("a confidence is a number from 0 to 1")
        if self.min_confidence and self.content != "consensus":
            raise InputError("only the consensus has a confidence to filter by")
        if self.min_confidence and self.format == "rttm":
            raise InputError("RTTM has no text, and so no confidence to filter by")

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
        """The others take longer or need each clip's audio, and so are made by a job."""
        return self.group == TABLES or self.format in ("txt", "paragraphs")
