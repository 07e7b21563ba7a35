"""The command group. A command's module loads only when it runs, which keeps start-up short."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module

import click

from crowdscribe.errors import InputError

MODULE_OF_COMMAND = {
    "adapt": "adaptation",
    "backup": "backup",
    "caption": "captions",
    "experiment": "experiment",
    "export": "exports",
    "fuse": "fusion",
    "import": "imports",
    "live": "live",
    "register-model": "models",
    "reset-password": "passwords",
    "restore": "backup",
    "scheduler": "serving",
    "score": "scoring",
    "segment": "segmentation",
    "serve": "serving",
    "transcribe": "transcription",
    "web": "serving",
    "worker": "serving",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(MODULE_OF_COMMAND)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODULE_OF_COMMAND:
            return None
        module = import_module(f"crowdscribe.cli.{MODULE_OF_COMMAND[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name.replace('-', '_')}_command")
        return command


@click.group(cls=Commands)
@click.version_option(package_name="crowdscribe")
def crowdscribe() -> None:
    """Transcribe speech by machine and crowd, caption it live, and fine-tune the recogniser."""


def main() -> None:
    # The matrices are small: more threads only spin, and would make sums depend on the machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)  # Imports and compiling make many objects, and little garbage.
    atexit.register(gc.freeze)  # Collecting them on the way out would take a third of a second.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        sys.exit(crowdscribe(standalone_mode=False))
    except click.Abort:
        sys.exit(130)
    except click.ClickException as error:
        sys.exit(f"crowdscribe: {error.format_message()}")
    except InputError as error:
        sys.exit(f"crowdscribe: {error}")
    except Exception as error:
        from crowdscribe.apps.jobs.outages import DISK, missing_service

        if missing_service(error) == DISK:
            sys.exit(f"crowdscribe: the disk is full, or cannot be written to ({error})")
        if isinstance(error, OSError):
            sys.exit(f"crowdscribe: {error}")
        raise
