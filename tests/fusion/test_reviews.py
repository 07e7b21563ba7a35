"""Answers that began as the draft."""

import pytest

from crowdscribe import Answer
from crowdscribe.formats.answer import Review
from crowdscribe.fusion.align.clips import align_clips
from crowdscribe.fusion.learning import learn_history
from crowdscribe.fusion.methods import fuse_clips
from tests.fusion.test_drafts import written

DRAFT, SAID = "We walked to the old mill at noon.", "We walked to the old hill at noon."


def fused(reviews, blind=()):
    answers = [Answer("a", f"r{n}", text, review=one) for n, (text, one) in enumerate(reviews)]
    answers += [Answer("a", f"b{n}", text) for n, text in enumerate(blind)]
    aligned = align_clips(answers, "en", {"a": written(DRAFT, {"mill": 0.6, "We": 0.7})})
    return fuse_clips(aligned)["a"], learn_history(aligned)


def confidences(consensus):
    return {word.text: word.confidence for word in consensus.words}


@pytest.mark.parametrize("blind", [[], [SAID], [SAID] * 2])
def test_an_untouched_draft_from_someone_of_unknown_care_is_no_vote(blind):
    (alone, _), (waved_through, history) = fused([], blind), fused([(DRAFT, Review(0))] * 5, blind)
    assert waved_through.words == alone.words
    assert waved_through.used == 5 + len(blind)
    assert not any(worker.startswith("r") for worker in history.workers)


def test_leaving_a_word_alone_counts_by_care_and_only_where_it_was_heard():
    found = [
        confidences(fused([(DRAFT, Review(care, frozenset({1, 5})))])[0]) for care in (0, 0.5, 1)
    ]
    assert 0.6 == found[0]["mill"] < found[1]["mill"] < found[2]["mill"] < 0.9
    assert {one["we"] for one in found} == {0.7}


@pytest.mark.parametrize(
    "text", [SAID, "We walked to the old at noon.", "We walked to the old water mill at noon."]
)
def test_one_careful_change_wins_over_people_who_wave_the_draft_through(text):
    consensus, _ = fused([(text, Review(0.9)), *[(DRAFT, Review(0))] * 3])
    assert consensus.readable == text
    assert sorted(one.reliability for one in consensus.scores) == [0, 0, 0, 0.9]


def test_a_choice_that_is_likely_a_guess_changes_nothing():
    chosen = [fused([(SAID, Review(0, frozenset({5}), guessing))])[0] for guessing in (0.2, 0.95)]
    assert [one.readable for one in chosen] == [SAID, DRAFT]


def test_only_a_careful_review_checks_a_clip_or_teaches_trust():
    (careless, untaught), (careful, taught) = (fused([(SAID, Review(care))]) for care in (0, 0.6))
    assert (careless.checked, untaught.trust.words) == (False, 0)
    assert careful.checked and taught.trust.words > 0


def test_emptying_the_box_deletes_nothing():
    assert fused([("", Review(0.5))])[0].readable == DRAFT


def test_a_reviewer_who_adds_a_negation_makes_the_clip_doubtful():
    assert fused([(DRAFT.replace("We", "We never"), Review(1))])[0].doubtful
