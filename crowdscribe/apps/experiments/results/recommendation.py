"""Which model to recommend. A few minutes of dev can be won by chance, so the test must agree."""

from collections.abc import Mapping
from typing import Any

from crowdscribe.apps.experiments.plan import BASELINE

SIGNIFICANT_BELOW = 0.05


def beats_baseline(figures: Mapping[str, Any]) -> bool:
    """On the test clips, by more than chance. They had no part in choosing the winner on dev."""
    test = figures["against"].get(BASELINE)
    return test is not None and test["estimate"] < 0 and test["p"] < SIGNIFICANT_BELOW
