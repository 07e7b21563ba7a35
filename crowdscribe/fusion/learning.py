"""What a project's answers teach: about its workers, its words and its machine."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.align.ballots import AlignedClip, Floats, sums
from crowdscribe.fusion.align.clips import AlignedClips, align_clips
from crowdscribe.fusion.align.first_rows import blind_part, unreviewed_part
from crowdscribe.fusion.drafts.chances import DraftedBlock
from crowdscribe.fusion.drafts.trust import Trust
from crowdscribe.fusion.ranking.chances import Rankers, shipped_rankers
from crowdscribe.fusion.sound.evidence import Evidence
from crowdscribe.fusion.workers.history import History, learn_workers
from crowdscribe.text.metrics.scoring import compare_texts

_ROUNDS = 5
_MOST_BLOCKS = 8  # thousands of clips, which say all that there is to know of a machine


def learn_history(
    answers: Iterable[Answer] | AlignedClips,
    language: str = "en",
    evidence: Mapping[str, Evidence] | None = None,
    gold: Mapping[str, str] | None = None,
    rankers: Rankers | None = None,
) -> History:
    """`gold` has trusted texts for any clips. It judges workers and drafts, and gives no word."""
    aligned, evidence, gold = align_clips(answers, language), evidence or {}, gold or {}
    history = learn_people(aligned, evidence, gold)
    checked = [
        block
        for block in aligned.blocks
        if any(_is_typical(one) and (one.checked or one.name in gold) for one in block.clips)
    ]
    blocks = [
        DraftedBlock(block, history, evidence, rankers or shipped_rankers())
        for block in checked[:: len(checked) // _MOST_BLOCKS + 1]
    ]
    return replace(history, trust=learn_trust(blocks, gold))


def learn_people(
    aligned: AlignedClips, evidence: Mapping[str, Evidence], gold: Mapping[str, str]
) -> History:
    """From blind answers alone, and again with each draft as one more answer."""
    answered = [block for block in aligned.blocks if block.clips[0].blind]
    history = learn_workers([blind_part(block).ballots for block in answered], evidence, gold)
    if not any(block.clips[0].drafted for block in answered):
        return history
    with_drafts = learn_workers([unreviewed_part(block).ballots for block in answered], {}, gold)
    return replace(history, with_drafts=with_drafts)


def learn_trust(blocks: Sequence[DraftedBlock], gold: Mapping[str, str]) -> Trust:
    """Expectation-maximisation: the errors that fusion finds set the trust that it fuses by."""
    known = [by_gold(block, gold) for block in blocks]
    trust = Trust()
    for _ in range(_ROUNDS if blocks else 0):
        rows = [
            np.where(np.isnan(facts), _as_believed(block, trust), facts)
            * [[_is_typical(clip)] for clip in block.ballots.clips]
            for block, facts in zip(blocks, known, strict=True)
        ]
        trust = Trust(*np.vstack(rows).sum(axis=0).round(3).tolist())
    return trust


def _is_typical(clip: AlignedClip) -> bool:
    return clip.drafted is not None and clip.drafted.typical


def _as_believed(block: DraftedBlock, trust: Trust) -> Floats:
    """Each clip's part of the `Trust`."""
    ballots, drafts, chances = block.ballots, block.drafts, block.chances(trust)
    silences = sums(ballots.candidate_slot, chances * (ballots.candidate_word == 0), 0)
    words = ballots.per_clip(1 - silences)
    wrong = ballots.per_answer(1 - chances[ballots.vote_candidate])
    blind = np.arange(len(wrong)) < drafts.answers[ballots.answer_clip]
    capped = np.minimum(wrong, words[ballots.answer_clip]) * blind
    columns = [
        words,
        block.draft_errors(chances, trust),
        drafts.expected_errors(Trust()),
        words * drafts.blind_counts,
        np.bincount(ballots.answer_clip, capped),
    ]
    rows: Floats = np.column_stack(columns) * [[clip.checked] for clip in ballots.clips]
    return rows


def by_gold(block: DraftedBlock, gold: Mapping[str, str]) -> Floats:
    """The same, or NaN for a clip without gold."""
    rows = np.full((len(block.ballots.clips), len(Trust._fields)), np.nan)
    claimed = block.drafts.expected_errors(Trust())
    for at, clip in enumerate(block.ballots.clips):
        if clip.name in gold:
            *typed, drafted = (
                compare_texts(gold[clip.name], answer.text, clip.language)
                for answer in clip.answers[: clip.blind + 1]
            )
            words = drafted.words
            crowd_errors = sum(min(one.errors, words) for one in typed)
            rows[at] = Trust(words, drafted.errors, claimed[at], words * len(typed), crowd_errors)
    return rows
