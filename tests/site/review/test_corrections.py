import pytest

from crowdscribe import fuse
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.review import corrections
from crowdscribe.text.normalise import spoken_words
from testkit.site import answer, launched, run_jobs, text_clips, transcriber


@pytest.fixture
def clips(project):
    agreed, disputed = text_clips(project, 2)
    launched(project, [agreed, disputed], each=2)
    for name, text in [("a", "Le chat dort."), ("b", "Un rat mord.")]:
        worker = transcriber(project, name)
        answer(worker, "Il pleut ce soir.")
        answer(worker, text)
    run_jobs()
    return agreed, disputed


def test_the_editor_goes_from_the_least_confident_clip_to_the_most(clips, requester):
    agreed, disputed = (f"/projects/talks/correct/{clip.pk}/" for clip in clips)
    assert requester.get("/projects/talks/correct/").url == disputed
    assert requester.post(disputed, {"text": "Le rat dort."}).url == agreed


def test_a_correction_outranks_later_fusion_until_it_is_undone(project, clips):
    fused = Consensus.objects.get(clip=clips[1]).text
    corrections.correct(clips[1], "Le  rat\ndort !", None)
    refresh().enqueue(project)
    run_jobs()
    stored = Consensus.objects.get(clip=clips[1])
    assert (stored.text, stored.readable, stored.confidence) == ("le rat dort", "Le rat dort !", 1)
    assert [word.text for word in stored.words()] == ["le", "rat", "dort"]
    corrections.undo_correction(clips[1], None)
    assert Consensus.objects.get(clip=clips[1]).text == fused


@pytest.mark.parametrize(
    "texts",
    [
        ["“Hello,” said Mr. Brown, brown as ever.", "Hello, said Mr. Braun, brown as ever."],
        ["It was 1905, I think.", "It was 1909, I think."],
        ["A well-known inn.", "A well-worn inn."],
        ["今天天气很好", "今天天汽很好"],
    ],
)
def test_putting_the_rival_in_its_place_gives_the_other_answer(texts, monkeypatch):
    monkeypatch.setattr("crowdscribe.apps.consensus.display.DOUBTFUL_BELOW", 1.1)
    fused = fuse([("c", "a", texts[0]), ("c", "b", texts[1])])["c"]
    [doubt] = [one for one in corrections.doubts(fused) if len(one.options) > 1]
    before, after = fused.readable[: doubt.start], fused.readable[doubt.end :]
    results = [spoken_words(before + option.text + after) for option in doubt.options]
    assert sorted(results) == sorted(map(spoken_words, texts))


@pytest.mark.parametrize(
    "typed",
    ["Doctor: Any pain? Patient: No.", "Maria: Any pain\nJohn: No", "Speaker 1: any pain no"],
)
def test_a_label_in_a_correction_is_not_speech(clips, typed):
    stored = corrections.correct(clips[0], typed, None)
    assert stored.text == " ".join(word.text for word in stored.words()) == "any pain no"


def test_a_gap_is_offered_for_correction_and_counts_against_one(clips):
    fused = fuse([("a", worker, "I take (inaudible), daily.") for worker in "xyz"])["a"]
    (doubt,) = corrections.doubts(fused)
    assert fused.readable[doubt.start : doubt.end] == "(inaudible)"
    assert corrections.correct(clips[0], "I take [inaudible] daily", None).confidence == 0.75
