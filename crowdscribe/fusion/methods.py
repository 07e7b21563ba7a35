"""The last stage: every fusion method behind one function."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice

import numpy as np

from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.align.ballots import Ballots, Floats, Indices
from crowdscribe.fusion.align.clips import AlignedClips, align_clips
from crowdscribe.fusion.align.first_rows import blind_part
from crowdscribe.fusion.consensus import Consensus, Features, Scores
from crowdscribe.fusion.drafts.chances import DraftedBlock
from crowdscribe.fusion.drafts.verdict import drafted_verdict
from crowdscribe.fusion.forecast import forecast
from crowdscribe.fusion.meaning.whole_votes import whole_votes
from crowdscribe.fusion.ranking.chances import Rankers, shipped_rankers
from crowdscribe.fusion.rover import answer_shares, plain_vote, weighted_vote
from crowdscribe.fusion.settings import Settings
from crowdscribe.fusion.sound.evidence import Evidence
from crowdscribe.fusion.verdict import Verdict
from crowdscribe.fusion.workers.history import History
from crowdscribe.fusion.workers.reliability import Measured, Reliability

_DEFAULTS = Settings()
_NO_HISTORY = History()


def fuse_clips(
    answers: Iterable[Answer] | AlignedClips,
    settings: Settings = _DEFAULTS,
    history: History = _NO_HISTORY,
    evidence: Mapping[str, Evidence] | None = None,
    rankers: Rankers | None = None,
) -> dict[str, Consensus]:
    """Each clip's consensus, with its aligned answers and their scores."""
    evidence = evidence or {}
    fused: dict[str, Consensus] = {}
    for block in align_clips(answers, settings.language).blocks:
        scored, verdict = _judged(block, settings, history, evidence, rankers or shipped_rankers())
        fused.update(verdict.consensuses(_scores(scored, settings, history, evidence)))
    return dict(sorted(fused.items()))


def fuse_texts(
    answers: Iterable[Answer] | AlignedClips,
    settings: Settings = _DEFAULTS,
    history: History = _NO_HISTORY,
    evidence: Mapping[str, Evidence] | None = None,
) -> dict[str, str]:
    """Only each clip's `text`, which is quicker."""
    found = verdicts(align_clips(answers, settings.language), settings, history, evidence or {})
    return dict(sorted(pair for verdict in found for pair in verdict.texts()))


def verdicts(
    aligned: AlignedClips,
    settings: Settings,
    history: History,
    evidence: Mapping[str, Evidence],
    rankers: Rankers | None = None,
) -> Iterator[Verdict]:
    """One for each block. Other `rankers` than the shipped ones serve cross-validation."""
    for block in aligned.blocks:
        yield _judged(block, settings, history, evidence, rankers or shipped_rankers())[1]


def _judged(
    block: Ballots,
    settings: Settings,
    history: History,
    evidence: Mapping[str, Evidence],
    rankers: Rankers,
) -> tuple[Ballots, Verdict]:
    """The answers that the method goes by, and its verdict."""
    if not block.clips[0].drafted:
        return block, _verdict(block, settings, history, evidence, rankers)
    verdict = drafted_verdict(DraftedBlock(block, history, evidence, rankers), history.trust)
    if settings.method == "best" or not block.clips[0].blind:
        return block, verdict
    # The published methods know nothing of drafts, even of how they spell.
    typed = (answer for clip in block.clips for answer in clip.answers[: clip.blind])
    blind = Ballots(list(align_clips(typed, block.language).clips))
    published = _verdict(blind, settings, history, evidence, rankers)
    return blind, replace(published, drafts=verdict.drafts)


def _verdict(
    block: Ballots,
    settings: Settings,
    history: History,
    evidence: Mapping[str, Evidence],
    rankers: Rankers,
) -> Verdict:
    if settings.method == "best":
        chances = rankers.by_everything(block, history, evidence)
        winners, vote_weights = block.winners(chances), chances[block.vote_candidate]
    else:
        block, winners, answer_weights = _published_vote(block, settings, history, evidence)
        chances, vote_weights = rankers.by_head_count(block), answer_weights[block.vote_answer]
    winners, chances = whole_votes(block, winners, chances, vote_weights)
    return Verdict(block, winners, chances, forecast(block, winners, chances))


def _scores(
    block: Ballots, settings: Settings, history: History, evidence: Mapping[str, Evidence]
) -> list[Scores]:
    """Of the people's answers. A review agrees with its draft, so it is as reliable as its care."""
    blind: Iterator[Scores] = iter([])
    if block.clips[0].blind:
        blind = iter(_reliability(blind_part(block).ballots, settings, history, evidence).scores())
    scores: list[Scores] = []
    for clip in block.clips:
        scores += islice(blind, clip.blind)
        cares = (answer.review.care for answer in clip.answers if answer.review)
        scores += (Scores(Features(), Features(), None, 0, None, care, care) for care in cares)
    return scores


def _published_vote(
    block: Ballots, settings: Settings, history: History, evidence: Mapping[str, Evidence]
) -> tuple[Ballots, Indices, Floats]:
    """The slots, their winners, and what each answer's vote counted for."""
    if settings.method == "rover":
        return block, plain_vote(block), np.ones(len(block.answers))
    weights = _reliability(block, settings, history, evidence).overall
    if settings.method == "weighted":
        winners = weighted_vote(block, weights, settings.alpha, settings.empty_confidence)
        return block, winners, answer_shares(block, weights, settings.alpha)
    # Imported here: its compiler takes as long to load as the other methods take to finish.
    from crowdscribe.fusion.astar.clips import vote_by_astar

    return *vote_by_astar(block, weights), weights


def _reliability(
    block: Ballots, settings: Settings, history: History, evidence: Mapping[str, Evidence]
) -> Reliability:
    return Reliability.of(Measured.of(block, evidence), history.worker_means(block), settings.beta)
