"""Bringing a model from the Hugging Face hub into its cache: the only use of the network."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crowdscribe.engines.neural.folder import (
    CONFIG,
    check_folder,
    family_of,
    small_files,
    weight_files,
)
from crowdscribe.engines.neural.languages import check_language
from crowdscribe.errors import InputError

# The bytes that have arrived, and all of them. It may be called from another thread.
Progress = Callable[[int, int], None]

_NAME = re.compile(r"\w[\w.-]{0,95}/\w([\w.-]{0,94}\w)?", re.ASCII)
_PATIENCE = 20  # seconds, for the hub's first reply
_REPORTS = 200  # of a download's progress


def is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text)) and "--" not in text and ".." not in text


def cached(name: str, revision: str | None = None) -> Path | None:
    """The folder, which is named after its revision, if all of the model is there."""
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, CONFIG, revision=revision)
    if not isinstance(config, str):
        return None
    try:
        check_folder(Path(config).parent)
    except InputError:
        return None
    return Path(config).parent


def download(name: str, language: str, progress: Progress | None, revision: str | None) -> Path:
    """The weights come last, once the model is known to serve. By default, a bar shows them."""
    from huggingface_hub import constants, hf_hub_download, model_info

    os.environ["HF_HUB_DISABLE_TELEMETRY"], constants.HF_HUB_DISABLE_TELEMETRY = "1", True
    with _explaining_failures(name):
        found = model_info(name, revision=revision, timeout=_PATIENCE)
        listed = {file.rfilename for file in found.siblings or []}
        if CONFIG not in listed:
            raise InputError(f"{name}: it lacks {CONFIG}; give a model for `transformers`")
        quiet = _meter(lambda _: None)
        folder = Path(hf_hub_download(name, CONFIG, revision=revision, tqdm_class=quiet)).parent
        for file in small_files(family_of(folder, name), listed.__contains__, name):
            hf_hub_download(name, file, revision=folder.name, tqdm_class=quiet)
        check_language(folder, language, name)
        wanted = [path.name for path in weight_files(folder) if not path.exists()]
        if lacking := [file for file in wanted if file not in listed]:
            raise InputError(f"{name}: it lacks {lacking[0]}")
        with _shown(name, progress) as report:
            _download_weights(name, folder.name, wanted, report)
    try:
        check_folder(folder)
    except InputError:
        cache = folder.parent.parent
        raise InputError(f"{name}: its download is damaged; delete {cache} and try again") from None
    return folder


def _download_weights(name: str, revision: str, files: list[str], report: Progress) -> None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    addresses = (hf_hub_url(name, file, revision=revision) for file in files)
    total = sum(get_hf_file_metadata(address).size or 0 for address in addresses)
    arrived = reported = 0

    def count(more: int) -> None:
        nonlocal arrived, reported
        arrived += more
        if arrived < total and arrived - reported > total / _REPORTS:
            reported = arrived
            report(arrived, total)

    if total:
        report(0, total)
    for file in files:
        hf_hub_download(name, file, revision=revision, tqdm_class=_meter(count))
    if total:
        report(total, total)


def _meter(count: Callable[[int], None]) -> Any:
    """The hub's client tells its progress only to a class of bar."""
    from tqdm import tqdm

    class Meter(tqdm):  # type: ignore[type-arg]
        def __init__(self, **_: Any) -> None:
            super().__init__(disable=True)

        def update(self, n: float | None = 1) -> None:
            count(int(n or 0))

        # With these, it does not count each byte again in a second bar.
        def update_transfer(self, *_: Any, **__: Any) -> None: ...

        set_transfer_postfix_str = update_transfer

    return Meter


@contextmanager
def _shown(name: str, progress: Progress | None) -> Iterator[Progress]:
    from tqdm import tqdm

    bars: list[Any] = []

    def show(arrived: int, total: int) -> None:
        if not bars:
            print(f"Downloading {name} ({tqdm.format_sizeof(total, 'B')}), once", file=sys.stderr)
            bars.append(tqdm(total=total, unit="B", unit_scale=True, leave=False, disable=None))
        bars[0].update(arrived - bars[0].n)

    try:
        yield progress or show
    finally:
        for bar in bars:
            bar.close()


@contextmanager
def _explaining_failures(name: str) -> Iterator[None]:
    from httpx2 import HTTPError
    from huggingface_hub import errors

    by_hand = (
        f"On a machine with a network, run `hf download {name} --local-dir FOLDER "
        "--include '*.json' --include 'model*.safetensors'`, bring FOLDER here, "
        "and give it as the model"
    )
    try:
        yield
    except errors.GatedRepoError:
        raise InputError(f"{name}: accept its terms on the hub, and set HF_TOKEN") from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise InputError(
            f"{name}: no folder has this name, and no public model on the hub"
        ) from None
    except errors.OfflineModeIsEnabled:
        raise InputError(f"{name} is not here, and HF_HUB_OFFLINE is set. {by_hand}") from None
    except (HTTPError, errors.LocalEntryNotFoundError, ConnectionError) as error:
        cause = str(error).strip().partition("\n")[0][:80] or type(error).__name__
        raise InputError(f"{name} could not be downloaded ({cause}). {by_hand}") from None
