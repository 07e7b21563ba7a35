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
    """Check a model, and have it serve a language.

    MODEL is the folder of a Parakeet TDT or Whisper model, or one that `adapt` fine-tuned, which
    then drafts by default. Or it is a folder or a ZIP with a Sphinx acoustic model, a .dict file
    and perhaps a language model, which then becomes the base model.
    """
    code = language_code(language)
    if code is None:
        raise InputError(f"--language {language!r} is not known: give its code, such as es")
    from crowdscribe.platform.startup import open_site

    open_site(inline_jobs=True)
    from crowdscribe.apps.corpus.models import StoredModel
    from crowdscribe.apps.corpus.speech_models import choice, neural_folders, upload
    from crowdscribe.cli.site import existing_project
    from crowdscribe.engines.neural.folder import looks_neural

    project = existing_project(project_name) if project_name else None
    where = f"for {code} in {project or 'every project'}"
    if source.is_dir() and looks_neural(source):
        stored = neural_folders.register_neural(project, source, code)
        click.echo(f"{stored} is now the default drafting model {where}", err=True)
        return
    with tempfile.TemporaryDirectory() as scratch:
        folder = source if source.is_dir() else Path(scratch)
        if source.is_file():
            with source.open("rb") as file:
                upload.unpack(file, str(source), folder)
        checked = upload.checked_model(folder, str(source), code)
        stored = StoredModel(project=project, name=source.resolve().name, language=code)
        choice.register(stored, checked)
    click.echo(f"{stored} is now the base model {where}", err=True)
