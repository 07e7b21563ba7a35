"""A Sphinx acoustic model in memory, checked whole as it is read."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from crowdscribe.audio.samples import Floats, Integers
from crowdscribe.engines.sphinx.acoustic import parameters
from crowdscribe.engines.sphinx.acoustic.front_end import FrontEnd, read_front_end, stream_ranges
from crowdscribe.engines.sphinx.acoustic.mdef import mdef_bytes, read_mdef
from crowdscribe.engines.sphinx.acoustic.phones import SILENCE, Phones
from crowdscribe.engines.sphinx.acoustic.reader import require
from crowdscribe.errors import InputError

MAX_FILE_BYTES = 100_000_000
VARIANCE_FLOOR = 1e-4  # pocketsphinx's
FILES = (
    "feat.params",
    "feature_transform",
    "mdef",
    "means",
    "mixture_weights",
    "noisedict",
    "sendump",
    "transition_matrices",
    "variances",
)
_PAUSE_WORDS = ("<s>", "</s>", "<sil>")


@dataclass(frozen=True, eq=False)
class AcousticModel:
    """A tied model has a codebook of Gaussians per base phone, a continuous one per senone."""

    front_end: FrontEnd
    phones: Phones
    means: Floats  # [codebook, stream, Gaussian, dimension]
    variances: Floats
    weights: Floats  # [senone, stream, Gaussian], as stored: see `mixtures`
    transitions: Floats  # [matrix, from state, to state or exit], as stored: counts will do
    noises: tuple[tuple[str, ...], ...] = ()  # a filler word, then its phones
    feature_transform: Floats | None = None  # [model's dimension, front end's dimension]

    @property
    def is_tied(self) -> bool:
        return len(self.means) == len(self.phones.names)

    @cached_property
    def codebook_of_senone(self) -> Integers:
        return self.phones.phone_of_senone if self.is_tied else np.arange(len(self.means))

    @cached_property
    def phone_of_codebook(self) -> Integers:
        return np.arange(len(self.means)) if self.is_tied else self.phones.phone_of_senone

    @cached_property
    def mixtures(self) -> Floats:
        """The weights, floored, and summing to 1."""
        return parameters.normalised_weights(self.weights)

    @cached_property
    def transition_probabilities(self) -> Floats:
        probabilities: Floats = self.transitions / self.transitions.sum(axis=2, keepdims=True)
        return probabilities

    @cached_property
    def is_proper(self) -> NDArray[np.bool_]:
        """[codebook, stream, Gaussian, 1]: False where training collapsed a Gaussian to a point."""
        return np.asarray(np.all(self.variances > VARIANCE_FLOOR, axis=-1, keepdims=True))

    @cached_property
    def density_terms(self) -> Floats:
        """Each Gaussian's log density at x is the dot product of these with (x², x, 1)."""
        means = self.means.astype(np.float64)
        precisions = 1 / np.maximum(self.variances, VARIANCE_FLOOR, dtype=np.float64)
        constants = (np.log(precisions / (2 * np.pi)) - means**2 * precisions) / 2
        terms = [-precisions / 2, means * precisions, constants.sum(axis=-1, keepdims=True)]
        # A collapsed Gaussian would claim digital silence for whichever phone owns it.
        unlikely = np.append(np.zeros(2 * means.shape[-1]), -1000)
        return np.where(self.is_proper, np.concatenate(terms, -1), unlikely).astype(np.float32)

    @cached_property
    def density_terms_by_term(self) -> Floats:
        return np.ascontiguousarray(self.density_terms.swapaxes(2, 3))

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for name, data in sorted(self.to_files().items()):
            digest.update(f"{name} {len(data)}\n".encode() + data)
        return digest.hexdigest()

    def to_files(self) -> dict[str, bytes]:
        fillers = [*((word, SILENCE) for word in _PAUSE_WORDS), *self.noises]
        files = {
            "feat.params": self.front_end.to_bytes(),
            "mdef": mdef_bytes(self.phones),
            "means": parameters.gaussian_bytes(self.means),
            "variances": parameters.gaussian_bytes(self.variances),
            "transition_matrices": parameters.array_bytes(self.transitions),
            "noisedict": "".join(" ".join(entry) + "\n" for entry in fillers).encode(),
        }
        if self.is_tied:
            files["sendump"] = parameters.sendump_bytes(self.weights)
        else:
            files["mixture_weights"] = parameters.array_bytes(self.weights)
        if self.feature_transform is not None:
            files["feature_transform"] = parameters.array_bytes(self.feature_transform[None], "0.1")
        return files

    def write(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for name, data in self.to_files().items():
            (folder / name).write_bytes(data)


def read_acoustic_model(folder: Path) -> AcousticModel:
    require(folder.is_dir(), f"{folder}: no such folder")
    paths = [folder / name for name in FILES if (folder / name).is_file()]
    for path in paths:
        require(
            path.stat().st_size <= MAX_FILE_BYTES,
            f"{path}: larger than the limit of {MAX_FILE_BYTES // 10**6} MB",
        )
    return parse_acoustic_model({path.name: path.read_bytes() for path in paths}, folder)


def parse_acoustic_model(files: Mapping[str, bytes], folder: Path) -> AcousticModel:
    """Messages place the files in `folder`."""

    @contextmanager
    def reading(name: str) -> Iterator[bytes]:
        try:
            require(name in files, "the file is missing")
            yield files[name]
        except InputError as error:
            raise InputError(f"{folder / name}: {error}") from None

    with reading("mdef") as data:
        phones = read_mdef(data)
    with reading("means") as data:
        means = parameters.read_gaussians(data)
        _check_means(means, phones)
    with reading("variances") as data:
        variances = parameters.read_gaussians(data)
        require(variances.shape == means.shape, "its sizes differ from those of the means")
        require((np.abs(variances) < 1e12).all(), "a variance is out of range")
    tied = len(means) == len(phones.names)
    if tied and "sendump" in files:
        with reading("sendump") as data:
            weights = parameters.read_sendump(data, streams=means.shape[1])
            _check_weights(weights, means, phones)
    else:
        with reading("mixture_weights") as data:
            weights = parameters.read_array(data)
            _check_weights(weights, means, phones)
            weights = parameters.quantised_weights(weights) if tied else weights
    with reading("transition_matrices") as data:
        transitions = _checked_transitions(parameters.read_array(data), phones)
    with reading("feat.params") as data:
        front_end = read_front_end(data)
        _check_streams(front_end, means)
        sizes = (means.shape[1] * means.shape[3], 3 * int(front_end.number("ncep")))
        require(
            sizes[0] == sizes[1] or "feature_transform" in files,
            f"it makes {sizes[1]} features, but the means have {sizes[0]}",
        )
    transform = None
    if "feature_transform" in files:
        with reading("feature_transform") as data:
            require(means.shape[1] == 1, "pocketsphinx allows one only in a model of one stream")
            transform = parameters.read_array(data)[0, : sizes[0]]
            require(
                transform.shape == sizes and sizes[0] <= sizes[1],
                "its sizes fit neither the means nor feat.params",
            )
            require((np.abs(transform) < 1e4).all(), "a value is out of range")
    noises: tuple[tuple[str, ...], ...] = ()
    if "noisedict" in files:
        with reading("noisedict") as data:
            noises = _read_noises(data, phones)
    return AcousticModel(
        front_end, phones, means, variances, weights, transitions, noises, transform
    )


def _check_means(means: Floats, phones: Phones) -> None:
    require(
        len(means) in (len(phones.names), phones.senone_count),
        f"it has {len(means)} codebooks, but the mdef has {len(phones.names)} phones and "
        f"{phones.senone_count} senones (semi-continuous models are not supported)",
    )
    tied = len(means) == len(phones.names)
    require(not tied or means.shape[2] >= 4, "a tied model needs 4 Gaussians a codebook")
    require(means.shape[1] <= 4 and means.shape[2] <= 1024, "too many streams or Gaussians")
    require((np.abs(means) < 1e6).all(), "a mean is out of range")


def _check_weights(weights: Floats, means: Floats, phones: Phones) -> None:
    expected = (phones.senone_count, *means.shape[1:3])
    require(weights.shape == expected, "its sizes fit neither the mdef nor the means")
    require(((weights >= 0) & (weights < 1e30)).all(), "a weight is out of range")


def _checked_transitions(transitions: Floats, phones: Phones) -> Floats:
    states, used = phones.states, int(phones.transition_matrix.max()) + 1
    require(
        transitions.shape[1:] == (states, states + 1) and len(transitions) >= used,
        "its sizes do not fit the mdef",
    )
    transitions = transitions[:used]
    require(((transitions >= 0) & (transitions < 1e30)).all(), "a count is out of range")
    jump = np.arange(states + 1) - np.arange(states)[:, None]
    require(not transitions[:, (jump < 0) | (jump > 2)].any(), "a phone is not left-to-right")
    require(transitions[:, jump == 1].all(), "a state does not lead to the next")
    return transitions


def _check_streams(front_end: FrontEnd, means: Floats) -> None:
    _, streams, _, length = means.shape
    expected = stream_ranges(streams, length)
    stated = front_end.get("svspec")
    require(
        stated == expected or (stated is None and streams == 1),
        f"the means need -svspec {expected}",
    )


def _read_noises(data: bytes, phones: Phones) -> tuple[tuple[str, ...], ...]:
    noises = {}
    for number, line in enumerate(data.decode("utf-8-sig", errors="replace").splitlines(), 1):
        if re.match(r"\s*($|##|;;)", line):
            continue
        word, *sounds = line.split()
        require(
            word.isprintable() and 0 < len(sounds) < 20 and set(sounds) <= set(phones.names),
            f"line {number} is not a word followed by the model's phones",
        )
        if word not in _PAUSE_WORDS:
            noises[word] = (word, *sounds)
    return tuple(noises.values())
