"""Lays out transcripts and their audio as the training tools expect them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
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


class Sound(NamedTuple):
    content: bytes
    seconds: float


Example = tuple[Passage, Callable[[], Sound]]  # Sounds are loaded one at a time.


def kaldi_files(examples: Iterable[Example], root: str = "") -> Iterator[ExportFile]:
    """A data directory, of WAV sounds. `root` goes before each path in wav.scp."""
    tables: dict[str, dict[str, str]] = defaultdict(dict)
    utterances_of = defaultdict(list)
    names, speaker_names = UniqueNames(), UniqueNames()
    speakers: dict[tuple[str | None, str], str] = {}
    for passage, load in examples:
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
        tables["wav.scp"][name] = f"{root}wav/{name}.wav"
        tables["text"][name] = " ".join(passage.text.split())
        tables["utt2spk"][name] = speaker
        tables["utt2dur"][name] = tables["reco2dur"][name] = str(sound.seconds)
        utterances_of[speaker].append(name)
    tables["spk2utt"] = {speaker: " ".join(sorted(own)) for speaker, own in utterances_of.items()}
    for file_name, table in tables.items():
        yield text_file(file_name, [f"{key} {table[key]}\n" for key in sorted(table)])


def nemo_files(examples: Iterable[Example]) -> Iterator[ExportFile]:
    """A manifest, of WAV sounds. NeMo looks for them from the manifest's own folder."""
    names, lines = UniqueNames(), []
    for passage, load in examples:
        path, sound = f"wav/{names.take(_stem(passage))}.wav", load()
        yield ExportFile(path, [sound.content])
        record = {"audio_filepath": path, "duration": sound.seconds, "text": passage.text}
        lines.append(json_line(record | {"lang": passage.language} | _details(passage)))
    yield text_file("manifest.json", lines)


def audiofolder_files(examples: Iterable[Example]) -> Iterator[ExportFile]:
    """Hugging Face's layout, of FLAC sounds.

    Without the folder `train`, its loader would make a split of any clips called "test" or "dev".
    """
    names, lines = UniqueNames(), []
    for passage, load in examples:
        name, sound = f"{names.take(_stem(passage))}.flac", load()
        yield ExportFile(f"train/{name}", [sound.content])
        record = {"file_name": name, "transcription": passage.text, "duration": sound.seconds}
        lines.append(json_line(record | {"language": passage.language} | _details(passage)))
    yield text_file("train/metadata.jsonl", lines)


def _stem(passage: Passage) -> str:
    return _short(path_parts(passage.clip)[-1] if "://" in passage.clip else passage.clip)


def _short(name: str) -> str:
    """Two of these must fit in one file's name."""
    return identifier(name.encode()[-110:].decode(errors="ignore"))


def _details(passage: Passage) -> dict[str, object]:
    return {
        "readable": passage.readable,
        "clip": passage.clip,
        "speaker": passage.speaker or "",
        "confidence": passage.confidence,
    }
