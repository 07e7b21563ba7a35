"""A scratch file for the cepstra of many utterances: 19 MB for each hour of speech."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from io import SEEK_END
from typing import IO

from crowdscribe.audio.samples import StoredAudio, samples_of
from crowdscribe.engines.interface import Utterance


def spooled(utterances: Iterable[Utterance], file: IO[bytes]) -> list[Utterance]:
    places: dict[tuple[int, str], tuple[int, int]] = {}

    def cached(number: int, name: str, make: Callable[[], bytes]) -> bytes:
        if (number, name) not in places:
            places[number, name] = file.seek(0, SEEK_END), file.write(make())
        offset, size = places[number, name]
        file.seek(offset)
        return file.read(size)

    return [
        replace(one, sound=StoredAudio(partial(samples_of, one.sound), partial(cached, number)))
        for number, one in enumerate(utterances)
    ]
