"""`crowdscribe export`."""

from pathlib import Path

import click

from crowdscribe.apps.exchange.exports.request import CONTENTS, ExportRequest
from crowdscribe.cli.output import is_folder, write_output
from crowdscribe.formats.writers.catalogue import FORMATS, OTHER_NAMES


@click.command("export")
@click.argument("project_name", metavar="PROJECT")
@click.option(
    "--format",
    "file_format",
    type=click.Choice([*FORMATS, *OTHER_NAMES], case_sensitive=False),
    required=True,
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, allow_dash=True),
    required=True,
    help="A file, or - for standard output. Several files make a folder, or a ZIP with - or .zip.",
)
@click.option(
    "--content",
    type=click.Choice(list(CONTENTS)),
    default="consensus",
    show_default=True,
    help="The fused transcripts, the raw answers, or the recogniser's transcripts.",
)
@click.option("--recording", metavar="NAME", default="", help="Only this recording's clips.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0,
    help="Only clips whose consensus is at least this confident.",
)
@click.option("--pseudonymise", is_flag=True, help="Replace the workers' names with codes.")
@click.option(
    "--with-unchecked", is_flag=True, help="Let drafts that nobody has checked into a training set."
)
def export_command(
    project_name: str,
    file_format: str,
    output: Path,
    content: str,
    recording: str,
    min_confidence: float,
    pseudonymise: bool,
    with_unchecked: bool,
) -> None:
    """Write a project's consensus or raw answers."""
    file_format = OTHER_NAMES.get(file_format, file_format)
    request = ExportRequest(
        file_format, content, recording, min_confidence, pseudonymise, with_unchecked
    )

    from crowdscribe.platform.startup import open_site

    open_site(inline_jobs=True)
    from crowdscribe.apps.exchange.exports.exporter import Exporter
    from crowdscribe.cli.site import ProgressLines, existing_project, fuse_what_is_waiting

    project = existing_project(project_name)
    if content == "consensus":
        fuse_what_is_waiting(project)
    exporter, lines = Exporter(project, request), ProgressLines()
    exporter.record(None)

    def report(share: float) -> None:
        lines.show("Exporting", share)

    is_one = exporter.is_one_file
    files = exporter.files(report, f"{output.resolve()}/" if is_folder(output, is_one) else "")
    write_output(files, output, is_one_file=is_one)
    if exporter.note:
        click.echo(exporter.note, err=True)
