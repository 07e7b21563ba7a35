import json
import random
from itertools import chain, permutations

import jiwer
import pytest
import sacrebleu
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.cli.scoring import score_command
from crowdscribe.errors import InputError
from crowdscribe.text.metrics.error_rates import compare
from crowdscribe.text.metrics.scoring import score

WORD = st.sampled_from(["a", "cat", "it's", "sat", "año"])
CLIPS = st.lists(
    st.tuples(st.lists(WORD, min_size=1, max_size=9), st.lists(WORD, max_size=9)), min_size=1
)


@given(CLIPS)
def test_the_rates_agree_with_jiwer_and_sacrebleu(clips):
    said, heard = ([" ".join(words) for words in side] for side in zip(*clips, strict=True))
    ours = score(dict(enumerate(said)), dict(enumerate(heard)))
    theirs = jiwer.process_words(said, heard)
    each = [jiwer.wer(*pair) for pair in zip(said, heard, strict=True)]
    assert ours.wer == pytest.approx(100 * theirs.wer)
    assert (ours.substitutions, ours.deletions, ours.insertions) == (
        theirs.substitutions,
        theirs.deletions,
        theirs.insertions,
    )
    assert ours.mean_wer == pytest.approx(100 * sum(each) / len(each))
    assert ours.ser == pytest.approx(100 * sum(wer > 0 for wer in each) / len(each))
    assert ours.cer == pytest.approx(100 * jiwer.cer(said, heard))
    assert ours.bleu == pytest.approx(sacrebleu.corpus_bleu(heard, [said]).score)


@given(st.lists(WORD), st.lists(WORD))
def test_the_pairs_spell_out_both_sides_and_the_errors(said, heard):
    comparison = compare(said, heard)
    assert [word for word, _ in comparison.pairs if word] == said
    assert [word for _, word in comparison.pairs if word] == heard
    assert sum(one != other for one, other in comparison.pairs) == comparison.errors


def test_f_measure_is_the_harmonic_mean_of_precision_and_recall():
    precision, recall = 2 / 3, 2 / 5
    found = score({"c": "one two three four five"}, {"c": "one too three"})
    assert found.f_measure == pytest.approx(200 * precision * recall / (precision + recall))


def test_texts_are_compared_as_spoken():
    assert score({"c": "Mr. Lee's 2nd."}, {"c": "mister lee’s second"}).wer == 0


def test_a_missing_clip_counts_as_deleted():
    assert score({"a": "one two", "b": "three four"}, {"a": "one two"}).deletions == 2


def test_words_heard_in_silence_are_errors():
    assert score({"a": ""}, {"a": "one two"}).wer == 100 * jiwer.wer("", "one two")
    assert score({"a": ""}, {"a": ""}).wer == 0


def test_an_empty_reference_is_refused():
    with pytest.raises(InputError, match="no clips"):
        score({}, {"a": "one"})


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("en", ["1500", "1,500", "fifteen hundred", "a thousand five hundred"]),
        ("en", ["105", "one hundred five", "a hundred and five"]),
        ("en", ["101", "one oh one"]),
        ("en", ["1905", "nineteen oh five", "1,905"]),
        ("en", [".5 mg", "0.5mg", "zero point five mg"]),
        ("en", ["5 mg", "five milligrams"]),
        ("en", ["10:30 a.m.", "10:30am", "10.30 AM", "ten thirty a.m.", "ten thirty a m"]),
        ("en", ["$4.50", "four dollars and fifty cents", "4 dollars 50"]),
        ("en", ["10-15%", "10 to 15 percent", "ten to fifteen per-cent"]),
        ("en", ["doesn't", "doesnt", "does not"]),
        ("en", ["she isn't", "she's not", "she is not"]),
        ("en", ["can't", "cannot", "can not"]),
        ("en", ["$1.5 million", "$1,500,000"]),
        ("en", ["$2.5", "$2.50"]),
        ("en", ["5%", "5 per cent"]),
        ("en", ["1 1/2", "one and a half", "1.5"]),
        ("en", ["-5", "negative five"]),
        ("en", ["5 mg/day", "5 mg per day"]),
        ("zh", ["50%", "百分之五十"]),
        ("en", ["e-mail", "email"]),
        ("en", ["U.S.A.", "USA"]),
        ("en", ["health care", "healthcare"]),
        ("es", ["1 pastilla", "una pastilla"]),
        ("es", ["2,5", "dos coma cinco"]),
        ("zh", ["2个", "两个"]),
    ],
)
def test_spellings_of_one_thing_are_no_errors(language, spellings):
    for one, other in permutations(spellings, 2):
        assert score({"a": f"so {one} then"}, {"a": f"so {other} then"}, language).wer == 0, other


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", ".5 mg", "5 mg"),
        ("en", "5 mg", "5 mcg"),
        ("en", "1, 2, 3", "123"),
        ("en", "10-15", "10:15"),
        ("en", "now here", "nowhere"),
        ("en", "a part", "apart"),
        ("en", "we're", "were"),
        ("en", "she is", "she has"),
        ("en", "MS", "Ms."),
        ("es", "un", "una"),
        ("de", "1,500", "1.500"),
    ],
)
def test_different_things_are_errors(language, one, other):
    assert score({"a": one}, {"a": other}, language).wer > 0
    assert score({"a": other}, {"a": one}, language).wer > 0


def test_a_respelling_keeps_to_its_place():
    reference = "I do not know, and then again I don't care, and of course I do not mind"
    assert (
        score(
            {"a": reference}, {"a": "know and then again i do not care and of course i don't mind"}
        ).substitutions
        == 0
    )


def misheard(count):
    """Words, and a copy in which about one in seven is changed, dropped or doubled."""
    chance = random.Random(0)
    vocabulary = ["".join(chance.choices("bdgklpqvxzé", k=6)) for _ in range(3000)]
    said = chance.choices(vocabulary, k=count)
    slips = [[], [vocabulary[0]], vocabulary[1:3]]
    heard = (chance.choice(slips) if chance.random() < 1 / 7 else [word] for word in said)
    return " ".join(said), " ".join(chain.from_iterable(heard))


@pytest.mark.parametrize("separator", ["\t", ","])
def test_a_whole_recording_in_one_row_is_scored_as_jiwer_does(tmp_path, separator):
    said, heard = misheard(20_000)  # longer than any other table's cell, and than csv's own limit
    for name, text in [("said", said), ("heard", heard)]:
        (tmp_path / name).write_text(f'clip{separator}text\nday{separator}"{text}"\n', "utf-8")
    files = [str(tmp_path / "said"), str(tmp_path / "heard")]
    result = CliRunner().invoke(score_command, [*files, "--json"], catch_exceptions=False)
    ours = json.loads(result.stdout)
    assert ours["words"] == 20_000
    assert ours["wer"] == pytest.approx(100 * jiwer.wer(said, heard), abs=1e-4)
    if separator == "\t":  # jiwer takes seconds over it.
        assert ours["cer"] == pytest.approx(100 * jiwer.cer(said, heard), abs=1e-4)
