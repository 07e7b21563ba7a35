"""Measuring `Evidence`: how well the answers, and the rival wordings, fit the sound."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import Audio
from crowdscribe.engines.interface import Aligner, DraftingModel, Variant
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.align.ballots import AlignedClip
from crowdscribe.fusion.align.clips import AlignedClips, align_clips
from crowdscribe.fusion.align.first_rows import blind_part
from crowdscribe.fusion.ranking.chances import shipped_rankers
from crowdscribe.fusion.sound.evidence import Evidence, Fit, Phrase, as_heard, fingerprint
from crowdscribe.fusion.sound.phrases import Chances, doubtful_stretches, likeliest_row, wordings
from crowdscribe.fusion.workers.history import History
from crowdscribe.text.tags import speech


class Case(NamedTuple):
    """A clip, and what its own text says before anything is heard."""

    clip: AlignedClip
    majority: Sequence[str]  # plain ROVER's word, or "", for each slot
    chances: Chances


def measure_evidence(
    answers: Sequence[Answer], sound: Audio, model: DraftingModel, language: str = "en"
) -> Evidence:
    """For the answers of one clip."""
    (case,) = cases(align_clips(answers, language))
    return listen(case, model.aligner(sound))


def measure_clips(
    aligned: AlignedClips, audio_by_clip: Mapping[str, Path], model: DraftingModel
) -> dict[str, Evidence]:
    """For each clip that has an audio file."""
    evidence = {}
    for case in cases(aligned):
        if path := audio_by_clip.get(case.clip.name):
            sound = read_samples(path, allow_silence=True)
            evidence[case.clip.name] = listen(case, model.aligner(sound))
    return evidence


def cases(aligned: AlignedClips) -> Iterator[Case]:
    """With no history, so that the evidence stays good while the project's history grows."""
    for block in (blind_part(one).ballots for one in aligned.blocks if one.clips[0].blind):
        chances = shipped_rankers().by_everything(block, History(), {}).round(4)
        slots: list[dict[str, float]] = [{} for _ in block.slot_clip]
        words = block.spell(block.candidate_word)
        for slot, word, chance in zip(block.candidate_slot, words, chances.tolist(), strict=True):
            slots[slot][word] = chance
        for clip, row, start in zip(block.clips, block.majority_rows, block.clip_slot, strict=True):
            yield Case(clip, row, slots[start : start + len(row)])


def listen(case: Case, aligner: Aligner) -> Evidence:
    clip, guess = case.clip, likeliest_row(case.chances)
    rows = {as_heard(row): row for row in [*clip.rows, case.majority, guess]}
    alignments = zip(rows, aligner.align_all(map(_spoken, rows.values())), strict=True)
    found = {text: one for text, one in alignments if one}
    log_likelihoods = {text: round(one.log_likelihood, 2) for text, one in found.items()}
    if as_heard(guess) not in found:
        return Evidence(fingerprint(clip.words), log_likelihoods)

    # Where each candidate lies in an aligned text, the best-fitting such text counting.
    fits: list[dict[str, Fit]] = [{} for _ in guess]
    for text in sorted(found, key=log_likelihoods.__getitem__):
        slots = [slot for slot, word in enumerate(rows[text]) if speech([word])]
        for slot, one in zip(slots, found[text].words, strict=True):
            fits[slot][one.word] = Fit(round(one.fit, 2), round(one.end - one.start, 2))
    return Evidence(fingerprint(clip.words), log_likelihoods, fits, _phrases(case, guess, aligner))


def _phrases(case: Case, guess: Sequence[str], aligner: Aligner) -> list[Phrase]:
    place = list(accumulate((len(speech([word])) for word in guess), initial=0))
    variant_of = {
        (stretch.start, words): Variant(place[stretch.start], place[stretch.stop], _spoken(words))
        for stretch in doubtful_stretches(case.chances)
        for words in wordings(case.chances, case.clip.rows, stretch)
    }
    said = _spoken(guess)
    gains: dict[Variant, float | None] = dict.fromkeys(variant_of.values(), 0.0)
    changes = [one for one in gains if one.words != said[one.start : one.stop]]
    gains.update(zip(changes, aligner.variant_gains(said, changes), strict=True))
    return [
        Phrase(start, words, round(gain, 1))
        for (start, words), variant in variant_of.items()
        if (gain := gains[variant]) is not None
    ]


def _spoken(row: Iterable[str]) -> tuple[str, ...]:
    return tuple(speech(row))
