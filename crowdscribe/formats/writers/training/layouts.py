"""Lays out transcripts and their audio as the training tools expect them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import starmap
from typing import NamedTuple

from crowdscribe.formats.clip_names import path_parts
from crowdscribe.formats.tables.writer import json_line
from crowdscribe.formats.writers.passage import (
    ExportFile,
    Passage,
    UniqueNames,
    identifier,
    text_file,
)
from crowdscribe.formats.writers.training.splits import DEV, TRAIN


class Sound(NamedTuple):
    content: bytes
    seconds: float


class Example(NamedTuple):
    passage: Passage
    split: str
    load: Callable[[], Sound]  # Sounds are loaded one at a time.


def kaldi_files(examples: Iterable[Example], root: str = "") -> Iterator[ExportFile]:
    """A data directory of all the WAV sounds, and in it one for each split.

    `root` goes before each path in wav.scp.
    """
    tables: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    names, speaker_names = UniqueNames(), UniqueNames()
    speakers: dict[tuple[str | None, str], str] = {}
    for passage, split, load in examples:
        stem = _stem(passage)
        # Kaldi needs the utterances to sort as their speakers do: each starts with its speaker,
        # then a hyphen, which no speaker has. With no speaker, an utterance is its own.
        who = (passage.speaker, "" if passage.speaker else passage.clip)
        if who not in speakers:
            speakers[who] = speaker_names.take(_short(who[0] or stem).replace("-", "_"))
        speaker = speakers[who]
        name = names.take(f"{speaker}-{stem.removeprefix(f'{speaker}-')}" if who[0] else speaker)
        sound = load()
        yield ExportFile(f"wav/{name}.wav", [sound.content])
        cells = {
            "wav.scp": f"{root}wav/{name}.wav",
            "text": " ".join(passage.text.split()),
            "utt2spk": speaker,
            "utt2lang": identifier(passage.language),
            **dict.fromkeys(["utt2dur", "reco2dur"], str(sound.seconds)),
        }
        for folder in ("", f"{split}/"):
            for file_name, cell in cells.items():
                tables[folder + file_name][name].append(cell)
            tables[f"{folder}spk2utt"][speaker].append(name)
    for path, table in tables.items():
        yield text_file(path, [f"{key} {' '.join(sorted(table[key]))}\n" for key in sorted(table)])


def nemo_files(examples: Iterable[Example]) -> Iterator[ExportFile]:
    """A manifest of all the WAV sounds, and one for each split. Paths start from their folder."""
    names, manifests = UniqueNames(), defaultdict(list)
    for passage, split, load in examples:
        path, sound = f"wav/{names.take(_stem(passage))}.wav", load()
        yield ExportFile(path, [sound.content])
        record = {"audio_filepath": path, "duration": sound.seconds, "text": passage.text}
        line = json_line(record | {"lang": passage.language} | _details(passage, split))
        manifests["manifest.json"].append(line)
        manifests[f"{split}_manifest.json"].append(line)
    yield from starmap(text_file, manifests.items())


def audiofolder_files(examples: Iterable[Example], *, by_split: bool) -> Iterator[ExportFile]:
    """Hugging Face's layout, of FLAC sounds: a folder for each split, or else all in `train`.

    With no folder, its loader would make a split of any clips called "test" or "dev".
    """
    names, tables = UniqueNames(), defaultdict(list)
    for passage, split, load in examples:
        folder = ("validation" if split == DEV else split) if by_split else TRAIN
        name, sound = f"{names.take(_stem(passage))}.flac", load()
        yield ExportFile(f"{folder}/{name}", [sound.content])
        record = {"file_name": name, "transcription": passage.text, "duration": sound.seconds}
        line = json_line(record | {"language": passage.language} | _details(passage, split))
        tables[f"{folder}/metadata.jsonl"].append(line)
    yield from starmap(text_file, tables.items())


def _stem(passage: Passage) -> str:
    return _short(path_parts(passage.clip)[-1] if "://" in passage.clip else passage.clip)


def _short(name: str) -> str:
    """Two of these must fit in one file's name."""
    return identifier(name.encode()[-110:].decode(errors="ignore"))


def _details(passage: Passage, split: str) -> dict[str, object]:
    return {
        "readable": passage.readable,
        "clip": passage.clip,
        "speaker": passage.speaker or "",
        "confidence": passage.confidence,
        "split": split,
    }
