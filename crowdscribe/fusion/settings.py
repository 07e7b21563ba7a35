"""What a project or a command can choose about fusion."""

from dataclasses import dataclass

from crowdscribe.errors import InputError
from crowdscribe.text.languages import checked_language

METHODS = ("best", "rover", "weighted", "astar")

# `python -m benchmarks.fusion.weighted_defaults` chooses the first two. Its data have no
# questionnaires, so beta is the value that the reliability paper found.
ALPHA = 0.6
EMPTY_CONFIDENCE = 0.2
BETA = 0.1


@dataclass(frozen=True, slots=True)
class Settings:
    """The last three matter to `weighted`; beta also to the reliability scores that are shown."""

    method: str = "best"
    language: str = "en"  # for the clips whose answers mark no one language
    alpha: float = ALPHA  # the share of a vote that goes by head count, not by reliability
    beta: float = BETA  # the share of reliability that comes from the questionnaire
    empty_confidence: float = EMPTY_CONFIDENCE  # the reliability of a vote for no word

    def __post_init__(self) -> None:
        checked_language(self.language)
        if self.method not in METHODS:
            raise InputError(f"there is no method {self.method!r}: choose {', '.join(METHODS)}")
        for name in ("alpha", "beta", "empty_confidence"):
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"{name} must be from 0 to 1, not {getattr(self, name)}")
