"""Sufficient statistics: all that an estimate needs to know about any amount of speech."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields

import numpy as np

from crowdscribe.audio.samples import Floats, Integers
from crowdscribe.engines.interface import Utterance
from crowdscribe.engines.sphinx.acoustic.model import AcousticModel
from crowdscribe.engines.sphinx.acoustic.senones import quadratic_terms, relative_densities
from crowdscribe.engines.sphinx.alignment.aligner import ClipAligner
from crowdscribe.engines.sphinx.model import SphinxModel
from crowdscribe.errors import InputError

_BATCH_FRAMES = 20_000
_SMALLEST_SHARE = 1e-3  # of the largest; dropping the rest keeps stored statistics small


@dataclass(frozen=True, slots=True, eq=False)
class Statistics:
    """Sums over frames, each frame weighted by its word's confidence."""

    clips: int
    skipped: int  # clips that could not be aligned
    frames: int
    log_likelihood: float
    counts: Floats  # [senone, stream, Gaussian]
    moments: Floats  # [codebook, stream, Gaussian, (x², x, 1)]

    @property
    def occupancy(self) -> Floats:
        """[codebook, stream, Gaussian, 1]"""
        return self.moments[..., -1:]

    @property
    def sums(self) -> Floats:
        return self.moments[..., self.moments.shape[-1] // 2 : -1]

    @property
    def squares(self) -> Floats:
        return self.moments[..., : self.moments.shape[-1] // 2]

    def __add__(self, other: "Statistics") -> "Statistics":
        """Rounding depends on the order, so add the chunks of a job in a fixed one."""
        return Statistics(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for field in fields(self):
                member = io.BytesIO()
                np.save(member, getattr(self, field.name), allow_pickle=False)
                info = zipfile.ZipInfo(f"{field.name}.npy")
                archive.writestr(info, member.getvalue(), zipfile.ZIP_DEFLATED, 1)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Statistics":
        try:
            with np.load(io.BytesIO(data), allow_pickle=False) as archive:
                arrays = [archive[field.name] for field in fields(cls)]
        except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError):
            raise InputError("the stored statistics are damaged") from None
        return cls(*(array if array.ndim else array.item() for array in arrays))


@dataclass(frozen=True, slots=True)
class AlignedFrames:
    features: Floats
    senones: Integers
    weights: Floats
    log_likelihood: float


def accumulate(model: SphinxModel, utterances: Iterable[Utterance]) -> Statistics:
    """Align each utterance and add up its frames. Memory does not grow with their number."""
    acoustic = model.acoustic
    counts = np.zeros(acoustic.weights.shape, np.float32)
    moments = np.zeros(acoustic.density_terms.shape)
    clips = skipped = frames = 0
    log_likelihood = 0.0
    for batch in _batches(aligned_frames(model, utterance) for utterance in utterances):
        aligned = [clip for clip in batch if clip]
        clips, skipped = clips + len(aligned), skipped + len(batch) - len(aligned)
        if not aligned:
            continue
        features, senones, weights = (
            np.concatenate([getattr(clip, name) for clip in aligned])
            for name in ("features", "senones", "weights")
        )
        frames += len(features)
        log_likelihood += sum(clip.log_likelihood for clip in aligned)
        _add_gaussians(acoustic, features, senones, weights, counts, moments)
    return Statistics(clips, skipped, frames, log_likelihood, counts, moments.astype(np.float32))


def aligned_frames(model: SphinxModel, utterance: Utterance) -> AlignedFrames | None:
    """None also for an empty transcript, which more often hides speech than vouches for silence."""
    words = utterance.words
    confidences = np.ones(len(words)) if utterance.weights is None else np.array(utterance.weights)
    if len(confidences) != len(words) or not ((confidences >= 0) & (confidences <= 1)).all():
        raise InputError("an utterance needs one weight, from 0 to 1, for each of its words")
    aligner = ClipAligner(model, utterance.sound)
    path = aligner.quick_path(words) if words else None
    if path is None:
        return None
    weights = np.append(confidences, confidences.mean())[path.words]  # A pause's position is -1.
    return AlignedFrames(
        aligner.features,
        path.senones,
        weights.astype(np.float32),
        float(path.scores.sum()),
    )


def _batches(clips: Iterable[AlignedFrames | None]) -> Iterator[list[AlignedFrames | None]]:
    batch: list[AlignedFrames | None] = []
    frames = 0
    for clip in clips:
        batch.append(clip)
        frames += len(clip.senones) if clip else 1
        if frames >= _BATCH_FRAMES:
            yield batch
            batch, frames = [], 0
    yield batch


def _add_gaussians(
    model: AcousticModel,
    features: Floats,
    senones: Integers,
    weights: Floats,
    counts: Floats,
    moments: Floats,
) -> None:
    """Share each frame among its senone's Gaussians."""
    codebooks = model.codebook_of_senone[senones]
    order = np.lexsort([senones, codebooks])
    for group in np.split(order, np.flatnonzero(np.diff(codebooks[order])) + 1):
        codebook = codebooks[group[0]]
        for start in range(0, len(group), _BATCH_FRAMES):
            rows = group[start : start + _BATCH_FRAMES]
            terms = quadratic_terms(features[rows])
            shares, _ = relative_densities(model.density_terms[codebook], terms)
            shares *= model.mixtures[senones[rows]].transpose(1, 2, 0)
            shares *= shares > _SMALLEST_SHARE * shares.max(axis=1, keepdims=True)
            shares *= weights[rows] / shares.sum(axis=1, keepdims=True)
            moments[codebook] += shares @ terms.transpose(0, 2, 1)
            distinct, firsts = np.unique(senones[rows], return_index=True)
            counts[distinct] += np.add.reduceat(shares, firsts, axis=2).transpose(2, 0, 1)
