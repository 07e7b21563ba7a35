"""The `--language` flag, which takes a name or a code and gives the command the code."""

from collections.abc import Callable
from typing import Any

import click

from crowdscribe.text.languages import checked_language

Command = Callable[..., Any]


def language_option(description: str) -> Callable[[Command], Command]:
    return click.option(
        "--language",
        default="en",
        show_default=True,
        callback=lambda _context, _flag, name: checked_language(name),
        help=description,
    )
