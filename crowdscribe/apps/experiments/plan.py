"""What an experiment is asked to do."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

TRANSCRIPTS = {
    "random": "One answer at random",
    "rover": "Plain ROVER",
    "weighted": "Weighted ROVER",
    "best": "Best consensus",
    "gold": "Gold",
}
METHODS = {
    "global": "global MLLR",
    "per-phone": "MLLR per phone",
    "map": "MLLR then MAP",
    "best": "best adaptation",
}
PAPER_METHOD = "per-phone"
PAPER_LANGUAGE_WEIGHT = 0.8
GRID = [step / 10 for step in range(11)]  # the values of alpha and beta that tuning tries
CURVE_SHARES = [0.125, 0.25, 0.5]  # of the training clips, for WER against minutes

BASELINE = "baseline"
LANGUAGE_MODEL_ONLY = "language-model"


class System(NamedTuple):
    """One row of the table: which transcripts are trained on, and how."""

    transcripts: str
    method: str

    @property
    def key(self) -> str:
        usual = "best" if self.transcripts == "best" else PAPER_METHOD
        return self.transcripts if self.method == usual else f"{self.transcripts}-{self.method}"

    @property
    def label(self) -> str:
        return f"{TRANSCRIPTS[self.transcripts]}, {METHODS[self.method]}"


@dataclass(frozen=True)
class Plan:
    systems: list[System]
    language: str = "en"
    seed: int = 0
    split_by: str = "clip"  # or "speaker"
    per_speaker: bool = False
    language_model: str = "base"  # or "tuned", or "paper"
    tuning: str = "none"  # of alpha and beta: "decoding" the dev clips, or against their "gold"
    dev_minutes: float = 5
    curve: bool = False
    least_confidence: float = 0
    recordings: list[str] = field(default_factory=list)
    speakers: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Plan":
        return cls(**{**stored, "systems": [System(*system) for system in stored["systems"]]})


class Preset(NamedTuple):
    name: str
    purpose: str
    plan: Plan


_ROVER, _WEIGHTED = System("rover", PAPER_METHOD), System("weighted", PAPER_METHOD)
_BEST = System("best", "best")
PRESETS = {
    "standard": Preset(
        "Standard",
        "Plain against weighted ROVER, beside our best. Only the acoustic model changes.",
        Plan([_ROVER, _WEIGHTED, _BEST]),
    ),
    "best": Preset(
        "The best model",
        "Our best adaptation and a language model, with the gain from each minute of audio.",
        Plan([_BEST], language_model="tuned", curve=True),
    ),
    "paper": Preset(
        "The paper's table",
        "Section 5 of Audhkhasi, Georgiou and Narayanan (2011), with its tuning of α and β.",
        Plan(
            [System("random", PAPER_METHOD), System("rover", "global"), _ROVER, _WEIGHTED],
            language_model="paper",
            tuning="decoding",
        ),
    ),
}
