"""Measuring `Evidence`: how well the answers fit the sound."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.aligned import AlignedClips, align_clips
from crowdscribe.fusion.evidence import Evidence, fingerprint
from crowdscribe.speech.alignment import ClipAligner
from crowdscribe.speech.audio import read_samples
from crowdscribe.speech.model import SpeechModel


def measure_evidence(
    answers: Sequence[Answer], audio: Path, model: SpeechModel, language: str = "en"
) -> Evidence:
    """For the answers of one clip."""
    clip = answers[0].clip
    return measure_clips(answers, {clip: audio}, model, language)[clip]


def measure_clips(
    answers: Iterable[Answer] | AlignedClips,
    audio_by_clip: Mapping[str, Path],
    model: SpeechModel,
    language: str = "en",
) -> dict[str, Evidence]:
    evidence = {}
    for block in align_clips(answers, language).blocks:
        for clip, rover in zip(block.clips, block.majority_words, strict=True):
            if clip.name in audio_by_clip:
                aligner = ClipAligner(
                    model, read_samples(audio_by_clip[clip.name], allow_silence=True)
                )
                texts = {" ".join(words): words for words in [rover, *clip.words]}
                found = zip(texts, aligner.align_all(list(texts.values())), strict=True)
                fits = {text: round(one.log_likelihood, 2) for text, one in found if one}
                evidence[clip.name] = Evidence(fingerprint(clip.words), fits)
    return evidence
