"""What Prolific's ids and addresses look like."""

import re
from urllib.parse import urlencode

COMPLETION = "https://app.prolific.com/submissions/complete?"
HOURLY_FLOORS = {"USD": 8, "GBP": 6}  # in the only currencies that it pays in


def is_prolific_id(text: str) -> bool:
    return re.fullmatch(r"[0-9a-fA-F]{24}", text) is not None


def return_address(code: str) -> str:
    """Where a person hands in a code, for finishing or for being screened out."""
    return COMPLETION + urlencode({"cc": code})


def study_parameters(id_parameter: str) -> str:
    """Prolific fills in each placeholder."""
    names = {id_parameter: "PROLIFIC_PID", "STUDY_ID": "STUDY_ID", "SESSION_ID": "SESSION_ID"}
    return "&".join(f"{name}={{{{%{filler}%}}}}" for name, filler in names.items())
