from pathlib import Path

import click

glossary_option = click.option(
    "--glossary",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A text file of names and terms as they should be spelled, one to a line.",
)
