"""The last stage: every fusion method behind one function."""

from collections.abc import Iterable, Mapping

import numpy as np

from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.aligned import AlignedClips, align_clips
from crowdscribe.fusion.ballots import Ballots, Indices, sums
from crowdscribe.fusion.consensus import Consensus
from crowdscribe.fusion.evidence import Evidence
from crowdscribe.fusion.history import History
from crowdscribe.fusion.reliability import Measured, Reliability
from crowdscribe.fusion.rover import plain_vote, weighted_vote
from crowdscribe.fusion.settings import Settings
from crowdscribe.fusion.skill import beliefs
from crowdscribe.fusion.verdict import Verdict, consensuses
from crowdscribe.text.normalise import join_words

_DEFAULTS = Settings()
_NO_HISTORY = History()


def fuse_clips(
    answers: Iterable[Answer] | AlignedClips,
    settings: Settings = _DEFAULTS,
    history: History = _NO_HISTORY,
    evidence: Mapping[str, Evidence] | None = None,
) -> dict[str, Consensus]:
    fused: dict[str, Consensus] = {}
    for block in align_clips(answers, settings.language).blocks:
        reliability = Reliability.of(
            Measured.of(block, evidence or {}), history.worker_means(block), settings.beta
        )
        winners = _winners(block, settings, reliability, history)
        chances = _chances(block, history)
        errors = sums(block.slot_clip, 1 - chances[winners], len(block.clips))
        fused.update(consensuses(block, Verdict(winners, chances, errors), reliability.scores()))
    return dict(sorted(fused.items()))


def fuse_texts(
    answers: Iterable[Answer] | AlignedClips,
    settings: Settings = _DEFAULTS,
    history: History = _NO_HISTORY,
    evidence: Mapping[str, Evidence] | None = None,
) -> dict[str, str]:
    texts = {}
    for block in align_clips(answers, settings.language).blocks:
        reliability = Reliability.of(
            Measured.of(block, evidence or {}), history.worker_means(block), settings.beta
        )
        words = block.words(_winners(block, settings, reliability, history))
        texts |= {clip.name: join_words(one) for clip, one in zip(block.clips, words, strict=True)}
    return dict(sorted(texts.items()))


def _chances(block, history):
    return beliefs(block, np.array([1 - (history.skill(a.worker) or 0.85) for a in block.answers]))


def _winners(
    block: Ballots, settings: Settings, reliability: Reliability, history: History
) -> Indices:
    if settings.method == "rover":
        return plain_vote(block)
    if settings.method == "weighted":
        return weighted_vote(block, reliability.overall, settings.alpha, settings.empty_confidence)
    return block.winners(_chances(block, history))
