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
FINE_TUNING = "fine-tuning"  # the one method of a neural model
TUNED_ON = {
    **{key: label for key, label in TRANSCRIPTS.items() if key != "gold"},
    "drafts": "The machine's own drafts",
    "gold": TRANSCRIPTS["gold"],
}
PAPER_METHOD = "per-phone"
PAPER_LANGUAGE_WEIGHT = 0.8
GRID = [step / 10 for step in range(11)]  # the values of alpha and beta that tuning tries
CURVE_SHARES = [0.125, 0.25, 0.5]  # of the training clips, for WER against minutes

BASELINE = "baseline"
AT_WORK = "at-work"
LANGUAGE_MODEL_ONLY = "language-model"


class System(NamedTuple):
    """One row of the table: which transcripts are trained on, and how."""

    transcripts: str
    method: str

    @property
    def key(self) -> str:
        usual = "best" if self.transcripts == "best" else PAPER_METHOD
        plain = self.method in (usual, FINE_TUNING)
        return self.transcripts if plain else f"{self.transcripts}-{self.method}"

    @property
    def label(self) -> str:
        if self.method == FINE_TUNING:
            return TUNED_ON[self.transcripts]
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

    @property
    def is_neural(self) -> bool:
        return any(system.method == FINE_TUNING for system in self.systems)

    @property
    def on_curve(self) -> System:
        """The system whose WER is plotted against minutes."""
        return _TUNED_BEST if _TUNED_BEST in self.systems else self.systems[-1]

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
_TUNED_BEST = System("best", FINE_TUNING)
PRESETS = {
    "neural": Preset(
        "Fine-tuning",
        "The neural model that drafts this project, trained on each kind of transcript.",
        Plan([System(text, FINE_TUNING) for text in TUNED_ON], curve=True),
    ),
    "round": Preset(
        "A quick round",
        "The same model, trained only on the best consensus, to be put to work.",
        Plan([_TUNED_BEST]),
    ),
    "standard": Preset(
        "Standard",
        "Sphinx: plain against weighted ROVER, beside our best. Only its acoustics change.",
        Plan([_ROVER, _WEIGHTED, _BEST]),
    ),
    "best": Preset(
        "The best Sphinx model",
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
