"""A machine's draft among the answers."""

import csv
import io
import json
from dataclasses import replace
from random import Random

import pytest

from crowdscribe import Answer, InputError, fuse, score
from crowdscribe.formats.answer_table import read_answers
from crowdscribe.formats.draft import Draft, DraftWord
from crowdscribe.formats.draft_table import read_drafts
from crowdscribe.formats.transcript_table import read_transcripts
from crowdscribe.fusion.align.clips import align_clips
from crowdscribe.fusion.consensus import Consensus
from crowdscribe.fusion.drafts.audit import estimate_wer
from crowdscribe.fusion.drafts.drafted import Drafted
from crowdscribe.fusion.learning import learn_history
from crowdscribe.fusion.methods import fuse_clips
from crowdscribe.fusion.settings import METHODS, Settings
from crowdscribe.fusion.workers.history import History
from crowdscribe.text.normalise import spoken_form
from tests.fusion.crowds import WORDS, simulated_crowd


def written(text, confidences=None, usual=0.99):
    words = [DraftWord(one, confidence=(confidences or {}).get(one, usual)) for one in text.split()]
    return Drafted(Draft(tuple(words), missed=0))


def fused(draft, texts, method="best", language="en"):
    drafted = Drafted(Draft.of_text(draft)) if isinstance(draft, str) else draft
    answers = [Answer("clip", f"w{n}", text) for n, text in enumerate(texts)]
    aligned = align_clips(answers, language, {"clip": drafted})
    return fuse_clips(aligned, Settings(method, language), learn_history(aligned))["clip"]


def wer(gold, consensuses):
    return score(gold, {clip: one.text for clip, one in consensuses.items()}).wer


def garbled(gold, rate, seed=1):
    draw = Random(seed)
    return {
        clip: " ".join(draw.choice(WORDS) if draw.random() < rate else one for one in text.split())
        for clip, text in gold.items()
    }


@pytest.mark.parametrize("method", METHODS)
def test_a_draft_alone_is_the_transcript_with_its_own_confidences(method):
    alone = fused(written("Dr. Lee paid $3 billion.", {"Lee": 0.4}), [], method)
    assert (alone.readable, alone.used, alone.workers) == ("Dr. Lee paid $3 billion.", 0, ())
    assert [word.confidence for word in alone.words] == [0.99, 0.4, 0.99, 0.99, 0.99, 0.99]
    assert alone.draft_errors == pytest.approx(0.65)
    assert Consensus.from_json(json.loads(json.dumps(alone.to_json()))) == alone


def test_the_machine_yields_where_it_doubts_and_stands_where_it_is_sure():
    draft = written("We walked along the quay to the old mill.", {"mill.": 0.3})
    consensus = fused(draft, ["we walked along the key to the old hill"])
    assert consensus.readable == "We walked along the quay to the old hill."
    assert (consensus.used, consensus.workers, len(consensus.scores)) == (1, ("w0",), 1)
    assert [(slot.drafted, slot.words) for slot in consensus.slots[-1:]] == [("mill", ("hill",))]


def test_the_models_likelihood_for_a_typed_word_decides():
    said, typed = "we saw the old mill", "we saw the old hill"

    def winner(log_prob):
        likelihoods = {said: [0, 0, 0, 0, -0.5, 0], typed: [0, 0, 0, 0, log_prob, 0]}
        draft = replace(written(said, {"mill": 0.7}), likelihoods=likelihoods)
        return fused(draft, [typed]).text

    assert (winner(-1), winner(-25)) == (typed, said)


def test_a_projects_only_clip_follows_people_who_agree_against_a_garbled_draft():
    said = "please bring the blue folder to the meeting"
    assert fused("lease ring a glue older two the meat in", [said] * 3).text == said
    assert fused(said, ["please bring the bleu"]).text == said


@pytest.mark.parametrize(
    ("draft", "typed", "doubtful"),
    [
        ("He does smoke at home.", "he doesn't smoke at home", True),
        ("He does not smoke at home.", "he does smoke at home", True),
        ("Take 15 mg a day.", "take 50 mg a day", True),
        ("Take 5 mg a day.", "take .5 mg a day", True),
        ("Take 5 mg a day.", "take 5 g a day", True),
        ("He does not smoke at home.", "he doesnt smoke at work", False),
        ("It cost 1,800 in all.", "it cost eighteen hundred in all", False),
        ("She left early, and he did not stay for long.", "she left early", False),
    ],
)
@pytest.mark.parametrize("people", [1, 5])
@pytest.mark.parametrize("method", ["best", "rover"])
def test_a_disputed_negation_or_number_is_doubtful_whichever_wins(
    draft, typed, doubtful, people, method
):
    consensus = fused(written(draft), [typed] * people, method)
    assert consensus.doubtful == doubtful
    if doubtful and method == "best":
        assert consensus.text in (spoken_form(draft), spoken_form(typed))
        assert min(slot.confidence for slot in consensus.slots) <= 0.5


@pytest.mark.parametrize("method", ["rover", "weighted", "astar"])
def test_the_published_methods_choose_as_they_do_without_a_draft(method):
    gold, answers = simulated_crowd({"a": 0.2, "b": 0.3}, clips=15)
    drafts = {clip: Drafted(Draft.of_text(text)) for clip, text in gold.items()}
    aligned = align_clips(answers, "en", drafts)
    with_drafts = fuse_clips(aligned, Settings(method), learn_history(aligned))
    plain = {clip: replace(one, draft_errors=None) for clip, one in with_drafts.items()}
    assert plain == fuse(answers, method=method)


def test_a_gap_stays_unless_the_machine_heard_a_word():
    typed = ["I take [inaudible] daily"] * 2
    assert fused(written("I take daily."), typed).has_gap
    assert fused(written("I take aspirin daily."), typed).readable == "I take aspirin daily."


def test_a_machine_that_heard_nothing_or_another_language_leaves_the_clip_to_people():
    assert fused(written(""), ["a quiet word"]).text == "a quiet word"
    answers = [Answer("clip", "ana", "hola qué tal", language="es")]
    aligned = align_clips(
        answers, "en", {"clip": replace(written("Oh look at all."), language="en")}
    )
    assert fuse_clips(aligned)["clip"].text == "hola qué tal"


def test_any_mix_of_drafts_and_answers_gives_a_sound_consensus():
    draw = Random(0)
    pieces = [
        *WORDS[:6],
        "not",
        "25",
        "$3",
        "[inaudible]",
        "Dr.",
        "猫",
        "can't",
        "e-mail",
        "—",
        ":",
    ]

    def text():
        return " ".join(draw.choices(pieces, k=draw.choice([0, 0, 1, 3, 9])))

    for clips in [1] * 25 + [150]:
        drafts = {str(n): text() for n in range(clips)}
        answers = [(clip, f"w{n}", text()) for clip in drafts for n in range(draw.randrange(4))]
        consensuses = fuse(answers, drafts=drafts)
        assert consensuses.keys() == drafts.keys()
        assert sum(one.used for one in consensuses.values()) == len(answers)
        for one in consensuses.values():
            assert spoken_form(one.readable) == one.text
            assert 0 <= one.confidence <= 1 and one.draft_errors >= 0 and one.gain >= 0
        assert fuse(answers[::-1], drafts=drafts) == consensuses


@pytest.mark.parametrize("rate", [0.02, 0.45])
def test_trust_is_learned_without_gold_and_reaches_the_unchecked_clips(rate):
    gold, answers = simulated_crowd({"a": 0.1, "b": 0.15, "c": 0.2}, clips=80)
    texts, checked = garbled(gold, rate), answers[: len(answers) // 2]
    consensuses = fuse(checked, drafts=texts)
    true_rate = score(gold, texts).wer / 100
    unchecked = [one.expected_wer for one in consensuses.values() if not one.used]
    assert sum(unchecked) / len(unchecked) == pytest.approx(true_rate, abs=0.07)
    assert wer(gold, fuse(answers, drafts=texts)) <= min(100 * true_rate, wer(gold, fuse(answers)))


def test_gold_teaches_trust_and_gives_no_word():
    gold, _ = simulated_crowd({}, clips=40)
    texts = garbled(gold, 0.4)
    aligned = align_clips([], "en", {c: Drafted(Draft.of_text(text)) for c, text in texts.items()})
    history = learn_history(aligned, gold=gold)
    assert history.trust.errors / history.trust.words == score(gold, texts).wer / 100
    assert {clip: one.text for clip, one in fuse_clips(aligned, history=history).items()} == texts


def test_a_stored_history_keeps_its_trust():
    gold, answers = simulated_crowd({"a": 0.1, "b": 0.2}, clips=5)
    history = learn_history(align_clips(answers, "en", {c: written(t) for c, t in gold.items()}))
    assert history.trust.words > 0 and history.with_drafts
    assert History.from_json(json.loads(json.dumps(history.to_json()))) == history


def test_a_budget_counts_people_and_goes_to_the_doubtful_clips(cli, tmp_path):
    gold, answers = simulated_crowd({"a": 0.05, "b": 0.05}, clips=8)
    rows = [(one.clip, one.worker, one.text) for one in answers]
    drafts = [(clip, text, "50%" if clip < "clip002" else "99%") for clip, text in gold.items()]
    for name, header, table in [
        ("a", "clip,worker,text", rows),
        ("d", "Clip,Text,Confidence", drafts),
    ]:
        (tmp_path / f"{name}.csv").write_text("\n".join([header, *map(",".join, table)]))
    result = cli("fuse", tmp_path / "a.csv", "--drafts", tmp_path / "d.csv", "--budget", 0.25)
    printed = list(csv.DictReader(io.StringIO(result.stdout), dialect="excel-tab"))
    assert list(printed[0]) == ["clip", "text", "readable", "confidence", "used", "doubtful"]
    assert [row["used"] for row in printed] == list("11000000")
    assert {clip: one.text for clip, one in fuse(rows, drafts=gold, budget=0).items()} == gold


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"drafts": {"other": "hello"}}, "no draft is of a clip that has an answer"),
        ({"drafts": {"a": None}}, "strings by the clip's name"),
        ({"drafts": {"a": "hi"}, "budget": -1}, "from 0"),
        ({"drafts": {"a": "hi"}, "budget": 0}, "no draft, such as 'b'"),
        ({"drafts": {"a": "hi"}, "method": "rover"}, "rover takes no drafts"),
        ({"drafts": {"a": "hi"}, "audio": "."}, "not both"),
    ],
)
def test_drafts_that_cannot_be_used_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        fuse([("a", "w", "hi"), ("b", "w", "ho")], **options)


def test_a_table_of_drafts_is_read_as_transcribe_prints_it(tmp_path):
    path = tmp_path / "drafts.tsv"
    path.write_text("clip\ttext\treadable\tconfidence\na\ttwo cats\t2 cats.\t0,9\nb\t\t\t\n")
    assert read_drafts(path) == {"a": Draft.of_text("2 cats.", 0.9), "b": Draft.of_text("")}
    path.write_text("clip\ttext\na\tone\na\ttwo\n")
    with pytest.raises(InputError, match="row 3: clip 'a' has another draft"):
        read_drafts(path)


@pytest.fixture(scope="module")
def real(real_data):
    """The shipped ranker was trained on these clips: they guard its wiring, and measure nothing."""
    folder = real_data / "librispeech"
    gold = {one.clip: one.text for one in read_transcripts(folder / "gold.tsv")[::4]}
    drafts = {one.clip: one.text for one in read_transcripts(folder / "drafts.tsv")}
    answers = [one for one in read_answers(folder / "crowd-3.tsv") if one.clip in gold]
    return gold, {clip: drafts[clip] for clip in gold}, answers


def test_real_answers_improve_a_real_draft_that_is_better_than_they_are(real):
    gold, drafts, answers = real
    assert (
        wer(gold, fuse(answers, drafts=drafts)) < score(gold, drafts).wer < wer(gold, fuse(answers))
    )


def test_an_audit_allows_for_the_peoples_own_mistakes(real):
    gold, drafts, answers = real
    sample = set(Random(0).sample(sorted(gold), 40))
    typed = [one for one in answers if one.clip in sample]
    consensuses = fuse(typed, drafts=drafts)
    counts = {clip: (one.draft_errors, len(one.words)) for clip, one in consensuses.items()}
    estimate = estimate_wer(map(counts.get, sample), map(counts.get, gold.keys() - sample), True)
    disagreement = score({clip: one.text for clip, one in fuse(typed).items()}, drafts).wer
    true = score(gold, drafts).wer
    assert 100 * estimate.low < true < 100 * estimate.high
    assert abs(100 * estimate.wer - true) < (disagreement - true) / 2
