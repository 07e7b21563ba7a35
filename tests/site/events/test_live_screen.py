"""A page that follows the messages always has what a page that has just come is given."""

import json
import random

import pytest

from crowdscribe.apps.events.hidden_words import with_names_hidden
from crowdscribe.apps.events.live.screen import Screen
from crowdscribe.captions.captioner import Update
from crowdscribe.captions.corrections import Correction, Corrections
from crowdscribe.captions.words import CaptionWord
from crowdscribe.redaction.terms import Finder, Term

FINDER = Finder([Term(1, "Rose Hill", "[name]"), Term(2, "Long Acre", "[place]")], ["en"])


@pytest.mark.parametrize(
    ("texts", "hidden"),
    [
        (["Ask", "Rose", "Hill,", "please"], ["Ask", "[name],", "", "please"]),
        (["off to Long", "Acre. Then Rose left"], ["off to [place].", "Then [name] left"]),
        (["Rose and Rose", "", "a long way"], ["[name] and [name]", "", "a long way"]),
    ],
)
def test_a_name_is_hidden_across_words_and_lines(texts, hidden):
    assert with_names_hidden(texts, FINDER, "en") == hidden


def test_corrections_and_hiding_reach_a_page_however_long_the_event():
    generator, screen, page, made = random.Random(0), Screen([], 0, "en"), [], []
    said = [generator.choice(["one", "two", "long", "acre"]) for _ in range(500)]
    words = [CaptionWord(at / 2, at / 2 + 0.5, word, 0) for at, word in enumerate(said)]

    def follow(showing):
        message = json.loads(showing.for_viewers)
        page[message["first"] :] = message["fixed"] + message["provisional"]
        return len(message["fixed"])

    screen.revise(Corrections([], "en"), FINDER)
    for at in range(0, len(words), 5):
        assert follow(screen.show(Update(words[at : at + 5], words[at + 5 : at + 8]), 0)) <= 6
        if at % 50 == 45:
            made.append(Correction(*words[at - 30][:3], "the"))
            said[at - 30] = "the"
            follow(screen.revise(Corrections(made, "en"), FINDER))
    assert "".join(page).strip() == " ".join(said).replace("long acre", "[place]")
    assert json.loads(screen.everything().for_viewers)["fixed"] == page[-300:]
