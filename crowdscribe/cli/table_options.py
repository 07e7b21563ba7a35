"""The options of the commands that read a table of answers."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from crowdscribe.formats.audio_folder import as_folder

_OWN_FLAGS = {"text": "transcripts", "worker": "workers", "clip": "clips"}


def column_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags that name columns. The command gets them as `columns`, for `read_answers`."""

    @click.option(
        "--column",
        "pairs",
        multiple=True,
        metavar="NAME=HEADING",
        help="The heading of another column, such as noise=Q2. With none, it is left out.",
    )
    @wraps(command)
    def with_columns(pairs: tuple[str, ...], **arguments: Any) -> None:
        if malformed := [pair for pair in pairs if "=" not in pair]:
            raise click.UsageError(f"--column takes NAME=HEADING, not {malformed[0]!r}")
        columns = dict(pair.split("=", 1) for pair in pairs)
        for name in _OWN_FLAGS:
            if (heading := arguments.pop(f"{name}_column")) is not None:
                columns[name] = heading
        command(columns=columns, **arguments)

    decorated: Callable[..., None] = with_columns
    for name, content in _OWN_FLAGS.items():
        described = f"The column of the {content}, if it is not recognised."
        decorated = click.option(f"--{name}-column", metavar="HEADING", help=described)(decorated)
    return decorated


def _unpacked(context: click.Context, _: click.Parameter, path: Path | None) -> Path | None:
    return context.with_resource(as_folder(path)) if path else None


audio_option = click.option(
    "--audio",
    type=click.Path(exists=True, path_type=Path),
    callback=_unpacked,
    help="A folder or a ZIP with a file named after each clip.",
)
