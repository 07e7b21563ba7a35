"""A glossary steers a real recogniser, as far as the sound allows."""

from contextlib import closing

import pytest

from crowdscribe.audio.files import flac_bytes
from crowdscribe.engines.interface import HeardWord
from crowdscribe.engines.listener_process import ListenerProcess
from crowdscribe.engines.steering import proposals, steered, with_glossary
from crowdscribe.text.glossary import Glossary
from tests.speech.neural.conftest import TINY
from tests.speech.test_commands import rows_of, run


def heard(text):
    return [HeardWord(at, at + 1, word, {word: 0.6}) for at, word in enumerate(text.split())]


def steer(text, terms, gain):
    words, glossary = heard(text), Glossary(terms, "en")
    found = [one._replace(gain=gain) for one in proposals(words, glossary)]
    return steered(words, found, glossary)


@pytest.mark.parametrize(
    ("text", "gain", "expected"),
    [
        ("On Zarelto, daily", -6, "On Xarelto, daily"),
        ("On Za Relto.", -2, "On Xarelto."),
        ("On xarelto.", 0, "On Xarelto."),
        ("On Celexa.", 0, "On Celexa."),
        ("I will see the concerto.", -25, "I will see the concerto."),
    ],
)
def test_a_near_miss_gives_way_and_other_words_do_not(text, gain, expected):
    words = steer(text, ["Xarelto", "Celexa", "Celexia", "Will", "Concerta"], gain)
    assert " ".join(one.word for one in words) == expected
    assert (words[0].start, words[-1].end) == (0, len(text.split()))
    assert all(0.5 < one.confidence <= 1 for one in words)


@pytest.mark.parametrize(("confidence", "expected"), [(0.7, "court"), (0.3, "Cort")])
def test_an_everyday_word_gives_way_only_if_it_is_in_doubt(confidence, expected):
    words, glossary = [HeardWord(0, 1, "court", {"court": confidence})], Glossary(["Cort"], "en")
    assert [one.word for one in steered(words, proposals(words, glossary), glossary)] == [expected]


def test_clear_speech_is_not_forced_to_terms_that_are_near(whisper, sentences):
    terms = ["Rivera", "Childress", "Mourning", "Apple's", "Brad", "Windom", "Hause"]
    plain, guided = whisper.recogniser(), with_glossary(whisper, whisper.recogniser(), terms)
    for one in sentences:
        assert guided.recognise(one.sound).text == plain.recognise(one.sound).text


def test_a_listener_takes_its_terms_in_a_process_of_its_own(whisper, sentences):
    with closing(ListenerProcess(whisper)) as listener:
        listener.steer(["Green Apples"])
        words = listener.hear(0, sentences[1].sound).settled + listener.finish().settled
    assert " ".join(one.word for one in words).endswith("of Green Apples.")


def test_the_command_gives_a_term_its_spelling(sentences, tmp_path):
    (clip := tmp_path / "clip.flac").write_bytes(flac_bytes(sentences[1].sound))
    (terms := tmp_path / "terms.txt").write_text("Green Apples\n")
    (row,) = rows_of(run("transcribe", clip, "--model", TINY, "--glossary", terms).stdout)
    assert row["text"].endswith("green apples") and row["readable"].endswith("of Green Apples.")
