import jiwer
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.errors import InputError
from crowdscribe.text.error_rates import compare
from crowdscribe.text.scoring import score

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
