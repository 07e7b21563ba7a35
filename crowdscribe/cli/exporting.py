"""`crowdscribe export`."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import click


@click.command("export")
@click.argument("project_name", metavar="PROJECT")
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["tsv", "csv", "srt", "vtt", "webvtt"], case_sensitive=False),
    required=True,
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    required=True,
    help="A file. Subtitles of several recordings make a folder of that name.",
)
@click.option(
    "--content",
    type=click.Choice(["consensus", "answers", "machine"]),
    default="consensus",
    show_default=True,
    help="The fused transcripts, the raw answers, or the recogniser's transcripts.",
)
@click.option("--recording", metavar="NAME", help="Only this recording's clips.")
def export_command(
    project_name: str, file_format: str, output: Path, content: str, recording: str | None
) -> None:
    """Write a project's consensus or raw answers."""
    from crowdscribe.platform.startup import open_site

    open_site(inline_jobs=True)
    from crowdscribe.cli.site import existing_project, fuse_what_is_waiting
    from crowdscribe.exchange.exporting import export

    project = existing_project(project_name)
    fuse_what_is_waiting(project)
    files = export(project, file_format.removeprefix("web"), content, recording)
    if len(files) == 1 and not output.is_dir():
        _write_whole(output, files[0].chunks)
    else:
        for file in files:
            _write_whole(output / file.name, file.chunks)
        click.echo(f"{output}: a folder of {len(files)} files", err=True)


def _write_whole(path: Path, chunks: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        draft = Path(scratch) / "draft"
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines(chunks)
        draft.replace(path)
