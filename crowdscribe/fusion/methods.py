"""The last stage: every fusion method behind one function."""

from collections.abc import Iterable, Iterator, Mapping

from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.aligned import AlignedClips, align_clips
from crowdscribe.fusion.ballots import Ballots, Indices
from crowdscribe.fusion.chances import Rankers, shipped_rankers
from crowdscribe.fusion.consensus import Consensus
from crowdscribe.fusion.evidence import Evidence
from crowdscribe.fusion.history import History
from crowdscribe.fusion.reliability import Measured, Reliability
from crowdscribe.fusion.rover import plain_vote, weighted_vote
from crowdscribe.fusion.settings import Settings
from crowdscribe.fusion.verdict import Verdict

_DEFAULTS = Settings()
_NO_HISTORY = History()


def fuse_clips(
    answers: Iterable[Answer] | AlignedClips,
    settings: Settings = _DEFAULTS,
    history: History = _NO_HISTORY,
    evidence: Mapping[str, Evidence] | None = None,
) -> dict[str, Consensus]:
    """Each clip's consensus, with its aligned answers and their scores."""
    evidence = evidence or {}
    fused: dict[str, Consensus] = {}
    for block in align_clips(answers, settings.language).blocks:
        scores = _reliability(block, settings, history, evidence).scores()
        verdict = _verdict(block, settings, history, evidence, shipped_rankers())
        fused.update(verdict.consensuses(scores))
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
        yield _verdict(block, settings, history, evidence, rankers or shipped_rankers())


def _verdict(
    block: Ballots,
    settings: Settings,
    history: History,
    evidence: Mapping[str, Evidence],
    rankers: Rankers,
) -> Verdict:
    if settings.method == "best":
        chances = rankers.by_everything(block, history, evidence)
        return Verdict(block, block.winners(chances), chances)
    block, winners = _published_vote(block, settings, history, evidence)
    return Verdict(block, winners, rankers.by_head_count(block))


def _published_vote(
    block: Ballots, settings: Settings, history: History, evidence: Mapping[str, Evidence]
) -> tuple[Ballots, Indices]:
    if settings.method == "rover":
        return block, plain_vote(block)
    weights = _reliability(block, settings, history, evidence).overall
    if settings.method == "weighted":
        return block, weighted_vote(block, weights, settings.alpha, settings.empty_confidence)
    # Imported here: its compiler takes as long to load as the other methods take to finish.
    from crowdscribe.fusion.astar_clips import vote_by_astar

    return vote_by_astar(block, weights)


def _reliability(
    block: Ballots, settings: Settings, history: History, evidence: Mapping[str, Evidence]
) -> Reliability:
    return Reliability.of(Measured.of(block, evidence), history.worker_means(block), settings.beta)
