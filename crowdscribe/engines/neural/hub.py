"""Bringing a model from the Hugging Face hub into its cache."""

from collections.abc import Callable
from pathlib import Path

Progress = Callable[[int, int], None]  # the bytes that have arrived, and all of them


def fetch(name: str, progress: Progress | None = None) -> tuple[Path, str]:
    """The model's folder, and its revision."""
    from huggingface_hub import snapshot_download

    folder = Path(snapshot_download(name, allow_patterns=["*.json", "model*.safetensors"]))
    return folder, folder.name
