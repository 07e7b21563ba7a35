"""Doubts, planted errors and care. The drafts and the people here are made up."""

import json
from collections import Counter
from random import Random

import pytest

from crowdscribe.errors import InputError
from crowdscribe.formats.draft import Draft, DraftWord
from crowdscribe.fusion.drafts.trust import Trust
from crowdscribe.fusion.reviewing.care import Care
from crowdscribe.fusion.reviewing.doubts import Doubted, Kind
from crowdscribe.fusion.reviewing.planting import vocabulary_of
from crowdscribe.fusion.reviewing.sheets import Sheet, make_sheet
from crowdscribe.fusion.reviewing.weeding import weed
from crowdscribe.text.normalise import spoken_words

SAID = "the a of to house garden winter letter morning little water table night story river"
DECOYS = "mouth pardon wander ladder warning bottle waiter cable light stormy liver"
OWN_WORDS = ["zebra", "quick", "jazz", "puppy", "if"]  # like nothing in either list


def draft_of(text, doubtful=None, timed=True):
    words = []
    for at, word in enumerate(text.split()):
        rivals = (doubtful or {}).get(word)
        times = (at / 2, at / 2 + 0.4) if timed else (None, None)
        ranked = tuple((rival, 0.2) for rival in rivals or ())
        words.append(DraftWord(word, *times, 0.99 if rivals is None else 0.6, ranked))
    return Draft(tuple(words))


def sheet_of(kind, draft, seed=0, vocabulary=None):
    sheet = make_sheet(kind, Doubted(draft, Trust()), vocabulary, "en", Random(seed))
    return sheet and Sheet.from_json(json.loads(json.dumps(sheet.to_json())))


def planted_sheets(count):
    for seed in range(count):
        random = Random(seed)
        words = random.choices(SAID.split(), k=random.randint(5, 25))
        text = " ".join(word + random.choice(["", "", "", ",", "."]) for word in words)
        sheet = sheet_of(Kind.CORRECT, draft_of(text), seed, DECOYS.split())
        if sheet.plant:
            yield random, sheet


def meddle(random, words, decoy, right):
    """One edit of the kinds that people make, as often as not to the planted word."""
    holding = [at for at, word in enumerate(words) if decoy in word]
    at = holding[0] if holding and random.random() < 0.6 else random.randrange(len(words))
    cut = random.randint(1, len(decoy) - 1)
    match random.randrange(9):
        case 0:
            words.insert(at + random.randint(0, 1), random.choice(OWN_WORDS))
        case 1:
            words[max(at - 1, 0)] = random.choice(OWN_WORDS)
        case 2:
            del words[at]
        case 3:
            moved, words[at : at + cut] = words[at : at + cut], []
            to = random.randint(0, len(words))
            words[to:to] = moved
        case 4:
            words[at] = words[at].replace(decoy, right[:cut] + decoy[cut:])
        case 5:
            words[at : at + 2] = [random.choice(["", "-"]).join(words[at : at + 2])]
        case 6:
            words[at : at + 1] = [words[at][:cut], words[at][cut:]]
        case 7:
            words[at] = random.choice([str.upper, str.title, "“{}”".format])(words[at])
        case 8:
            words.insert(random.randint(0, len(words)), words[at])


def test_no_trace_of_a_planted_error_outlasts_any_editing():
    tried = 0
    for random, sheet in planted_sheets(1500):
        decoy, right = sheet.plant.decoys[0], sheet.words[sheet.plant.at].strip(",.")
        words = sheet.shown_words()
        for _ in range(random.randint(0, 4)):
            if words:
                meddle(random, words, decoy, right)
        stored = spoken_words(sheet.read(" ".join(words)).text, "en")
        assert decoy not in "".join(stored), (sheet, words)
        halves = {right[:cut] + decoy[cut:] for cut in range(1, len(decoy))} - set(SAID.split())
        assert not halves.intersection(stored), (sheet, words)
        tried += 1
    assert tried > 1000


def test_an_untouched_draft_comes_back_as_the_machine_wrote_it():
    for _, sheet in planted_sheets(100):
        assert sheet.shown_words() != list(sheet.words)
        assert sheet.read(" ".join(sheet.shown_words()))[:2] == (sheet.draft_text, False)
        assert sheet.read(sheet.draft_text)[:2] == (sheet.draft_text, True)


@pytest.mark.parametrize(
    ("typed", "stored", "mended"),
    [
        ("we saw a mouse near the old gate", "we saw a house near the old gate", False),
        ("we saw the Mouse, by the old gate", "we saw the house, by the old gate", False),
        ("we saw the house by the old gate", "we saw the house by the old gate", True),
        ("we saw a hous near the cold gate", "we saw a house near the cold gate", True),
        ("we saw a near the old gate", "we saw a house near the old gate", False),
        ("we saw a near the old gate mouse", "we saw a house near the old gate", False),
        ("we saw amouse near the old gate", "we saw a house near the old gate", False),
        ("we saw a house near the old blouse", "we saw a house near the old blouse", True),
        ("we saw a mouse near the old moose", "we saw a house near the old moose", False),
        ("[no speech]", "[no speech]", False),
    ],
)
def test_the_edits_around_a_planted_error_are_kept(typed, stored, mended):
    drafted = "we saw a house near the old gate"
    assert weed(drafted.split(), 3, "mouse", typed) == (stored, mended)


def test_an_error_planted_in_a_script_without_spaces_is_taken_out():
    assert weed(list("我们今天去买书"), 5, "卖", "我们明天去卖书") == ("我们明天去买书", False)


DRAFT = draft_of(
    "Last winter the garden was bear, and the little river froze under its bridge at night.",
    {"bear,": ["bare,", "there,", ""], "its": ["the"]},
)


def test_a_planted_error_is_marked_about_as_often_as_a_real_one():
    sheets = [sheet_of(Kind.CORRECT, DRAFT, seed, DECOYS.split()) for seed in range(200)]
    marked = sum(any(d.first == sheet.plant.at for d in sheet.doubts) for sheet in sheets)
    assert 0.6 < marked / 200 < 0.85  # The two marks hold 0.8 of 1.1 expected errors.
    assert not {sheet.plant.at for sheet in sheets} & {5, 12}


def test_neither_the_order_of_options_nor_the_context_gives_the_machines_pick_away():
    asked = [sheet_of(Kind.SETTLE, DRAFT, seed).questions() for seed in range(300)]
    firsts = Counter(questions[0].options[0] for questions in asked)
    assert set(firsts) == {"bear", "bare", "there"}
    assert min(firsts.values()) > 75
    assert asked[0][0][:4] == ("the garden was", "and the little", 0.8, 4.6)
    near = draft_of("one two three four five six seven eight", {"two": ["to"], "four": ["for"]})
    assert sheet_of(Kind.SETTLE, near).questions()[0].after == "three … five"


def test_settled_doubts_are_put_into_the_whole_draft():
    sheet = sheet_of(Kind.SETTLE, DRAFT)
    assert sheet.read("bare\r\n-").text == (
        "Last winter the garden was bare, and the little river froze under bridge at night."
    )
    assert "was all bare, and" in sheet.read("all  bare.\nits").text
    assert sheet.heard == {5, 12}
    for unfinished in ["bare", "bare\n?", "bare\n \n", "a\nb\nc"]:
        with pytest.raises(InputError):
            sheet.read(unfinished)


def test_a_planted_doubt_changes_nothing_whatever_is_chosen():
    for seed in range(100):
        random, sheet = Random(seed), sheet_of(Kind.SETTLE, DRAFT, seed, DECOYS.split())
        decoy, right = sheet.plant.decoys[0], sheet.words[sheet.plant.at].strip(".")
        choices = [random.choice([*doubt.options, "-", f"a {decoy}"]) for doubt in sheet.doubts]
        reading = sheet.read("\n".join(choices))
        assert right in reading.text
        assert decoy not in reading.text
        assert reading.mended == (right in choices)
        assert sheet.heard == {5, 12}


def test_a_poor_or_empty_draft_is_not_shown():
    poor = Draft.of_text("one two three four", confidence=0.6)
    assert not any(sheet_of(kind, draft) for kind in Kind for draft in (poor, Draft(())))


def test_a_draft_of_text_alone_can_be_corrected_and_has_no_doubts():
    plain = Draft.of_text(DRAFT.text)
    sheet = sheet_of(Kind.CORRECT, plain, vocabulary=DECOYS.split())
    assert sheet.plant
    assert not sheet.doubts
    assert sheet_of(Kind.SETTLE, plain) is None


def test_a_doubt_with_no_times_takes_the_whole_clip_to_hear():
    untimed = draft_of(DRAFT.text, {"its": ["the"]}, timed=False)
    assert sheet_of(Kind.SETTLE, untimed).seconds_to_hear(9) == 9
    assert sheet_of(Kind.SETTLE, DRAFT).seconds_to_hear(9) == pytest.approx(7.3)


def test_numbers_are_never_planted():
    draft = draft_of("it was fifteen or sixty for the day")
    assert not sheet_of(Kind.CORRECT, draft, vocabulary=["sixteen", "fifty", "silty"]).plant


def test_someone_who_has_missed_every_planted_error_is_taken_to_guess():
    assert Care().guessing < 0.5
    assert Care(met=1, luck=0.5).guessing == 1
    assert Care(met=3, mended=2, luck=1.5).guessing < 0.5


def test_names_are_never_decoys():
    assert vocabulary_of([draft_of("Then Maria came home, at 1900")]) == ["came", "home"]


def test_care_has_to_be_shown_and_luck_does_not_count():
    assert Care().share == 0
    assert not Care(met=2).lacking
    assert Care(met=20, mended=10, luck=10).lacking
    assert Care(met=20, mended=18).share > 0.85
