"""Which model to recommend. A few minutes of dev can be won by chance, so the test must agree."""

from collections.abc import Mapping
from typing import Any

from crowdscribe.apps.experiments.plan import AT_WORK, BASELINE

SIGNIFICANT_BELOW = 0.05


def beats_baseline(figures: Mapping[str, Any]) -> bool:
    """On the test clips, by more than chance. They had no part in choosing the winner on dev."""
    test = figures["against"].get(BASELINE)
    return test is not None and test["estimate"] < 0 and test["p"] < SIGNIFICANT_BELOW


def loses_to_incumbent(figures: Mapping[str, Any]) -> bool:
    """On the test clips, to a fine-tuned model that is at work. A tie is no reason to change."""
    test = figures["against"].get(AT_WORK)
    return test is not None and test["estimate"] >= 0
