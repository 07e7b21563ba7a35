"""`crowdscribe experiment`."""

import json
import sys
from dataclasses import replace

import click

from crowdscribe.apps.experiments.plan import PRESETS
from crowdscribe.formats.tables.writer import tsv_lines


@click.command("experiment")
@click.argument("project_name", metavar="PROJECT")
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True)
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS)),
    default="standard",
    show_default=True,
    help="neural and round fine-tune the drafting model. The others adapt Sphinx.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
def experiment_command(project_name: str, seed: int, preset: str, as_json: bool) -> None:
    """Score, fuse, adapt and decode, and store the result on the project's dashboard."""
    from crowdscribe.platform.startup import open_site

    open_site(inline_jobs=True)
    from crowdscribe.apps.experiments import lifecycle
    from crowdscribe.cli.site import existing_project, fuse_what_is_waiting, run_here

    project = existing_project(project_name)
    fuse_what_is_waiting(project)
    plan = replace(PRESETS[preset].plan, seed=seed, language=project.language)
    experiment = lifecycle.start(project, lifecycle.next_name(project), plan, None)
    if experiment.job:
        run_here(experiment.job)
    experiment.refresh_from_db()
    rows, reference = lifecycle.table(experiment), lifecycle.reference_used(experiment)
    click.echo(f"The test clips were scored against {reference}.", err=True)
    if kept := [row["description"] for row in rows if row.get("base_kept")]:
        judge = lifecycle.reference_used(experiment, "dev")
        found = f"Against {judge} on dev, these gave no clear gain, so the base was kept"
        click.echo(f"{found}: {'; '.join(kept)}.", err=True)
    if as_json:
        click.echo(json.dumps({"seed": seed, "reference": reference, "rows": rows}, indent=2))
    else:
        sys.stdout.writelines(tsv_lines(list(rows[0]), (list(row.values()) for row in rows)))
