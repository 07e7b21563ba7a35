"""Captions that a neural recogniser leads. The typing here is simulated."""

import json
import random
from statistics import median

import numpy as np
import pytest

from crowdscribe.captions.best.beam_search import DISTRUST
from crowdscribe.captions.best.typists import TypistState, trust_in
from crowdscribe.captions.lines import as_cues, shown_text
from crowdscribe.captions.methods import as_a_whole, live_captioner
from crowdscribe.captions.replay import fixed_words, replay
from crowdscribe.captions.settings import CaptionSettings, Method
from crowdscribe.captions.simulation import simulate_typists
from crowdscribe.captions.words import TypedWord
from crowdscribe.engines.english import english_trigrams
from crowdscribe.engines.interface import HeardWord, Hypothesis, PartialHypothesis
from crowdscribe.engines.neural.listener import NeuralListener
from crowdscribe.engines.neural.settling import Reading, Settling
from crowdscribe.engines.streams import in_blocks
from crowdscribe.text.metrics.scoring import compare_texts
from crowdscribe.text.normalise import spoken_form
from tests.captions.test_caption_command import RECORDING, caption, rows_of, table

SCRIPT = (
    "Good morning, Dr. Okafor. We paid $25 for the tickets on Monday, and I think that was fair. "
    "Did you not hear the bell? The train leaves the station very very early, so we should walk "
    "down to the river before the others wake. Nobody knows the way better than your sister does."
)
EACH = 0.4
SPEECH = [HeardWord(1 + at * EACH, 1 + (at + 1) * EACH, w) for at, w in enumerate(SCRIPT.split())]
LED = CaptionSettings(neural=True)


class Scripted:
    """A sample's value is its time in hundredths, so that a window knows where it lies."""

    language = "en"

    def __init__(self, confidence=0.99, wrong=0.0, silent=()):
        self.confidence, self.wrong, self.silent, self.readings = confidence, wrong, silent, 0

    def recogniser(self):
        return self

    def recognise(self, clip):
        self.readings += 1
        if not len(clip) or self.readings in self.silent:
            return Hypothesis("en", [])
        jitter, words = random.Random(self.readings), []
        for start, end, text, _ in SPEECH:
            is_wrong = random.Random(start).random() < self.wrong
            text, sure = ("uh", 0.3) if is_wrong else (text, self.confidence)
            shift = jitter.uniform(-0.1, 0.1) - clip[0] / 100
            if clip[0] <= 100 * start and 100 * end <= clip[-1]:
                words.append(HeardWord(start + shift, end + shift, text, {text: sure}))
        return Hypothesis("en", words)


SOUND = (np.arange(int(16_000 * (SPEECH[-1].end + 1))) // 160).astype(np.int16)


def listened(model):
    listener = NeuralListener(model)
    return [*(listener.hear(*block) for block in in_blocks([SOUND])), listener.finish()]


def typing(count, seed=0):
    said = [one._replace(word=spoken_form(one.word).split()[-1]) for one in SPEECH]
    return simulate_typists(said, count, seed)


def updates(typed, model, settings=LED):
    return list(replay(live_captioner(settings, english_trigrams()), typed, listened(model)))


@pytest.mark.parametrize("silent", [(), (4, 8, 11, 17)], ids=["steady", "readings that drop out"])
def test_overlapping_readings_give_each_word_once(silent):
    news = listened(Scripted(silent=silent))
    assert " ".join(word.word for one in news for word in one.settled) == SCRIPT
    assert all(one.heard_until - word.start < 3.5 for one in news for word in one.settled)


def test_a_stretch_ends_with_the_mark_of_the_reading_that_heard_what_follows():
    def reading(end, text, sure):
        words = [
            HeardWord(at, at + 0.4, w, {w: sure})
            for at, w in zip((1, 1.5, 2.2), text.split(), strict=True)
        ]
        return Reading(0, end, words)

    settling = Settling()
    settling.add(reading(3, "I slept two", 0.99))
    settled = settling.add(reading(4, "I slept. Two", 0.5))
    assert [(one.word, one.confidence) for one in settled] == [("I", 0.99), ("slept.", 0.99)]


def test_sound_that_has_piled_up_takes_fewer_readings():
    listener = NeuralListener(model := Scripted())
    words = [*listener.hear(0, SOUND).settled, *listener.finish().settled]
    assert " ".join(word.word for word in words) == SCRIPT and model.readings <= 3


@pytest.mark.parametrize("typists", [0, 1, 7])
def test_typists_leave_a_sure_recognisers_writing_alone_and_it_is_fixed_promptly(typists):
    vandal = [TypedWord("vandal", 2 + at / 2, "banana") for at in range(40 * bool(typists))]
    found = updates(typing(typists) + vandal, Scripted())
    words = fixed_words(found)
    assert shown_text(words) == " ".join(cue.text for cue in as_cues(words)) == SCRIPT
    assert " ".join(word.word for word in words) == spoken_form(SCRIPT)
    assert max(now - word.end for now, update in found for word in update.fixed) <= 4.3


def test_typists_mend_a_recogniser_that_noise_defeats():
    def errors(typed):
        text = shown_text(fixed_words(updates(typed, Scripted(0.75, wrong=0.4))))
        return compare_texts(SCRIPT, text, "en").errors

    assert errors(typing(5)) < 0.7 * errors([])


def test_a_doubted_name_and_a_leaders_spelling_outlast_a_typist_who_has_neither():
    said = [
        "there",
        "was",
        "no",
        "land",
        "in",
        "sight",
        "so",
        "we",
        "asked",
        "professor",
        "liedenbrock",
        "about",
        "the",
        "way",
    ]
    heard = [
        HeardWord(1 + at * EACH, 1 + (at + 1) * EACH, w, {w: 0.4 if w == "liedenbrock" else 0.99})
        for at, w in enumerate(said)
    ]
    typed = [
        TypedWord("a", 3 + at, w) for at, w in enumerate(["no", "land", "insight", "so", "we"])
    ]
    news = [PartialHypothesis([word], [], word.end, word.end) for word in heard]
    words = fixed_words(replay(live_captioner(LED, english_trigrams()), typed, news))
    assert [word.word for word in words] == said


def test_a_crew_that_nobody_bears_out_is_not_taken_for_average():
    crew = [TypistState(judged=60, agreed=3) for _ in range(3)]
    assert trust_in(crew[0], crew) > DISTRUST > trust_in(crew[0], crew, least=0.6)


def test_words_wait_longer_only_for_typists_who_are_needed():
    def delay(typed, model):
        found = updates(typed, model)
        return median(now - word.end for now, update in found[60:] for word in update.fixed)

    faltering = Scripted(0.6, wrong=0.4)
    assert max(delay([], faltering), delay(typing(5), Scripted())) < 4
    assert 4.5 < delay(typing(5), faltering) <= 5.1


def test_typists_carry_on_where_the_recogniser_has_stopped():
    captioner = live_captioner(LED, english_trigrams())
    words = fixed_words(replay(captioner, typing(7), listened(Scripted())[:32]))
    assert compare_texts(SCRIPT, shown_text(words), "en").wer < 0.3


def test_a_restart_at_any_moment_changes_nothing():
    whole, typed = fixed_words(updates(typing(3), Scripted(0.8, 0.2))), typing(3)
    news, words, state = listened(Scripted(0.8, 0.2)), [], None
    for tick in range(1, 4 * 35):
        captioner = live_captioner(LED, english_trigrams())
        if state:
            captioner.restore(json.loads(state))
        for word in (one for one in typed if tick - 1 < 4 * one.time <= tick):
            captioner.add(word)
        for one in (one for one in news if tick - 1 < 4 * one.heard_until <= tick):
            captioner.hear(one)
        words += captioner.update(tick / 4).fixed
        state = json.dumps(captioner.state())
    assert compare_texts(shown_text(whole), shown_text(words), "en").errors <= 1


def test_the_finished_captions_are_written_too():
    heard = [word for one in listened(Scripted()) for word in one.settled]
    assert shown_text(as_a_whole(LED, english_trigrams(), typing(3), heard)) == SCRIPT


@pytest.mark.parametrize("method", list(Method))
def test_with_no_sound_the_typists_and_the_glossary_give_the_writing(method):
    text = "well i paid Ana $25 for xarelto. it was fine"
    typed = [
        TypedWord(worker, 2 + at / 2, word)
        for worker in "ab"
        for at, word in enumerate(text.split())
    ]
    captioner = live_captioner(CaptionSettings(method, terms=("Xarelto",)), english_trigrams())
    words = fixed_words(replay(captioner, typed))
    assert shown_text(words) == "Well I paid Ana $25 for Xarelto. It was fine"


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), ("--offline",)])
def test_the_command_captions_sound_with_no_typists(tmp_path, options):
    said = " ".join(row["text"] for row in rows_of(RECORDING.with_suffix(".tsv").read_text()))
    empty = table(tmp_path, "worker\ttime\tword\n")
    rows = caption(empty, "--audio", RECORDING, "--model", "openai/whisper-tiny", *options)
    assert compare_texts(said, " ".join(row["text"] for row in rows), "en").errors <= 2
    assert rows[0]["readable"].startswith("The children") and rows[-1]["readable"].endswith(".")
