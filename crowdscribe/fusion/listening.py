"""Measuring `Evidence`: how well the answers, and each rival word, fit the sound."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, groupby
from pathlib import Path

from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.aligned import AlignedClips, align_clips
from crowdscribe.fusion.ballots import AlignedClip
from crowdscribe.fusion.evidence import Evidence, Fit, fingerprint
from crowdscribe.speech.alignment import ClipAligner, Variant
from crowdscribe.speech.arrays import Sound
from crowdscribe.speech.audio import read_samples
from crowdscribe.speech.model import SpeechModel

_LONGEST_PHRASE = 6  # slots
_MOST_ROWS = 12  # whose words and phrases are tried against the sound


def measure_evidence(
    answers: Sequence[Answer], sound: Sound, model: SpeechModel, language: str = "en"
) -> Evidence:
    """For the answers of one clip, and its samples or cepstra."""
    (block,) = align_clips(answers, language).blocks
    return listen(block.clips[0], block.majority_rows[0], ClipAligner(model, sound))


def measure_clips(
    answers: Iterable[Answer] | AlignedClips,
    audio_by_clip: Mapping[str, Path],
    model: SpeechModel,
    language: str = "en",
) -> dict[str, Evidence]:
    """For each clip that has an audio file."""
    evidence = {}
    for block in align_clips(answers, language).blocks:
        for clip, majority in zip(block.clips, block.majority_rows, strict=True):
            if clip.name in audio_by_clip:
                sound = read_samples(audio_by_clip[clip.name], allow_silence=True)
                evidence[clip.name] = listen(clip, majority, ClipAligner(model, sound))
    return evidence


def listen(clip: AlignedClip, majority: Sequence[str], aligner: ClipAligner) -> Evidence:
    """`majority` has plain ROVER's word, or "", for each slot."""
    texts = {" ".join(words): words for words in [_spoken(majority), *clip.words]}
    alignments = dict(zip(texts, aligner.align_all(texts.values()), strict=True))
    found = {text: one for text, one in alignments.items() if one}
    log_likelihoods = {text: round(one.log_likelihood, 2) for text, one in found.items()}
    if " ".join(_spoken(majority)) not in found:
        return Evidence(fingerprint(clip.words), log_likelihoods)

    # Where each candidate lies in an aligned text, the best-fitting such text counting.
    placed: dict[tuple[int, str], tuple[float, float]] = {}
    rows = [row for row in [majority, *clip.rows] if " ".join(_spoken(row)) in found]
    for row in sorted(rows, key=lambda row: log_likelihoods[" ".join(_spoken(row))]):
        slots = [slot for slot, word in enumerate(row) if word]
        for slot, one in zip(slots, found[" ".join(_spoken(row))].words, strict=True):
            placed[slot, one.word] = (one.fit, one.end - one.start)

    alone, in_phrase = _gains(clip.rows[:_MOST_ROWS], majority, aligner)
    fits = [
        {
            word: _rounded(
                alone.get((slot, word)),
                in_phrase.get((slot, word)),
                *placed.get((slot, word), (None, None)),
            )
            for word in dict.fromkeys(column)
        }
        for slot, column in enumerate(zip(*clip.rows, strict=True))
    ]
    return Evidence(fingerprint(clip.words), log_likelihoods, fits)


def _gains(
    rows: Sequence[Sequence[str]], majority: Sequence[str], aligner: ClipAligner
) -> tuple[dict[tuple[int, str], float], dict[tuple[int, str], float]]:
    """By slot and word, the gain over the majority's text: of it alone, and of its best phrase."""
    place = list(accumulate(map(bool, majority), initial=0))
    changes = dict.fromkeys(
        (start, tuple(row[start:stop])) for row in rows for start, stop in _spans(row, majority)
    )
    variants = [
        Variant(place[start], place[start + len(words)], tuple(_spoken(words)))
        for start, words in changes
    ]
    alone = dict.fromkeys(enumerate(majority), 0.0)
    in_phrase = dict(alone)
    gains = aligner.variant_gains(_spoken(majority), variants)
    for (start, words), gain in zip(changes, gains, strict=True):
        if gain is not None:
            if len(words) == 1:
                alone[start, words[0]] = gain
            for key in enumerate(words, start):
                in_phrase[key] = max(gain, in_phrase.get(key, gain))
    return alone, in_phrase


def _spans(row: Sequence[str], majority: Sequence[str]) -> Iterable[tuple[int, int]]:
    """Each slot in which a row departs from the majority, each two together, and each whole run."""
    for departs, group in groupby(range(len(row)), key=lambda slot: row[slot] != majority[slot]):
        run = list(group)
        if departs:
            yield from ((slot, slot + 1) for slot in run)
            yield from ((slot, slot + 2) for slot in run[:-1])
            if len(run) <= _LONGEST_PHRASE:
                yield run[0], run[-1] + 1


def _spoken(row: Iterable[str]) -> list[str]:
    return list(filter(None, row))


def _rounded(*values: float | None) -> Fit:
    return Fit(*(value and round(value, 2) for value in values))
