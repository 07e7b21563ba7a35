import pytest

from crowdscribe import Answer, fuse, score
from crowdscribe.fusion.learning import learn_history
from crowdscribe.fusion.workers.history import History
from tests.fusion.crowds import simulated_crowd

RATES = {"careful": 0.02, "fair": 0.15, "hasty": 0.3, "poor": 0.45}


def wer(truth, answers, **options):
    fused = fuse(answers, language="eo", **options)
    return score(truth, {clip: one.text for clip, one in fused.items()}).wer


def test_skill_is_found_without_gold():
    history = learn_history(simulated_crowd(RATES)[1])
    for worker, rate in RATES.items():
        assert history.skill(worker) == pytest.approx(1 - rate, abs=0.07)
    assert history.skill("stranger") is None


def test_a_worker_who_was_always_alone_has_no_skill_yet():
    assert learn_history([Answer("clip", "hermit", "hello")]).skill("hermit") is None
    assert History().skill("hermit") is None


def test_best_follows_the_careful_worker_where_a_head_count_cannot():
    gold, answers = simulated_crowd({"careful": 0.02, "hasty": 0.35, "poor": 0.45})
    assert wer(gold, answers) < 0.8 * wer(gold, answers, method="rover")


def test_gold_tells_which_of_two_workers_is_right():
    gold, answers = simulated_crowd({"careful": 0.02, "poor": 0.4})
    known = dict(list(gold.items())[:30])
    unknown = {clip: text for clip, text in gold.items() if clip not in known}
    assert wer(unknown, answers, gold=known) < 0.5 * wer(unknown, answers)


def test_gold_judges_workers_and_is_never_copied_into_a_consensus():
    assert fuse([("clip", "w", "a cat")], gold={"clip": "a hat"})["clip"].text == "a cat"


def test_two_spammers_who_agree_lose_to_one_honest_answer():
    gold, answers = simulated_crowd({"one": 0.05, "two": 0.05, "three": 0.05})
    answers = [one for one in answers if one.clip != "clip000" or one.worker == "one"]
    answers += [Answer(clip, spammer, "no audio") for clip in gold for spammer in ("x", "y")]
    assert fuse(answers, language="eo")["clip000"].text == answers[0].text


def test_renaming_the_workers_changes_no_text():
    _, answers = simulated_crowd(RATES)
    renamed = [Answer(one.clip, one.worker[::-1], one.text) for one in answers]
    before, after = (
        [(it.text, it.confidence) for it in fuse(rows).values()] for rows in (answers, renamed)
    )
    assert before == after


def test_a_history_that_another_version_stored_is_set_aside():
    stored = learn_history(simulated_crowd(RATES, clips=3)[1]).to_json()
    assert History.from_json(stored).skill("fair") is not None
    assert History.from_json(stored | {"version": 0}) == History()
