"""The `--language` flag, which takes a name or a code and gives the command the code."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from crowdscribe.engines.neural.adapter import ADAPTER, is_adapted, origin_of
from crowdscribe.text.languages import checked_language

Command = Callable[..., Any]


def language_option(description: str) -> Callable[[Command], Command]:
    return click.option(
        "--language",
        default=_usual_language,
        show_default="en",
        callback=lambda _context, _flag, name: checked_language(name),
        help=description,
    )


def _usual_language() -> str:
    """A fine-tuned `--model` is only its base in any language but its own."""
    model = click.get_current_context().params.get("model")
    if isinstance(model, str) and is_adapted(Path(model)):
        return origin_of(Path(model) / ADAPTER).language
    return "en"
