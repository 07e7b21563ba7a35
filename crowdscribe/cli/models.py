"""`crowdscribe register-model`."""

import tempfile
from pathlib import Path

import click

from crowdscribe.errors import InputError
from crowdscribe.text.languages import language_code


@click.command("register-model")
@click.argument("source", metavar="MODEL", type=click.Path(exists=True, path_type=Path))
@click.option("--language", required=True, help="Its language, such as es.")
@click.option("--project", "project_name", help="For one project, instead of all of them.")
def register_model_command(source: Path, language: str, project_name: str | None) -> None:
    """Check a Sphinx model and make it the base model for a language.

    MODEL is a folder or a ZIP with an acoustic model, a .dict file and perhaps a language model.
    """
    code = language_code(language)
    if code is None:
        raise InputError(f"--language {language!r} is not known: give its code, such as es")
    from crowdscribe.platform.startup import open_site

    open_site(inline_jobs=True)
    from crowdscribe.apps.corpus.models import StoredModel
    from crowdscribe.apps.corpus.speech_models import choice, upload
    from crowdscribe.cli.site import existing_project

    project = existing_project(project_name) if project_name else None
    with tempfile.TemporaryDirectory() as scratch:
        folder = source if source.is_dir() else Path(scratch)
        if source.is_file():
            with source.open("rb") as file:
                upload.unpack(file, str(source), folder)
        checked = upload.checked_model(folder, str(source), code)
        stored = StoredModel(project=project, name=source.resolve().name, language=code)
        choice.register(stored, checked)
    click.echo(
        f"{stored} is now the base model for {code} in {project or 'every project'}", err=True
    )
