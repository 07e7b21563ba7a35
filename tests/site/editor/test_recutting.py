"""Splitting, joining and retiming lose nothing, and change nobody's pay."""

import random
from decimal import Decimal

import numpy as np
import pytest
from django.urls import reverse

from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.corpus.clip_audio import load_samples
from crowdscribe.apps.corpus.gold import set_gold
from crowdscribe.apps.hits.batches.lifecycle import settle_reports, unlaunched
from crowdscribe.apps.hits.models import Batch, Report
from crowdscribe.apps.hits.work import assignments
from crowdscribe.apps.review import decisions
from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import SAMPLE_RATE
from testkit.site import (
    RECORDING,
    SENTENCES,
    answer,
    counters,
    launched,
    response,
    run_jobs,
    transcriber,
)

SAID = [row["text"] for row in SENTENCES]


def test_a_split_shares_out_the_words_their_doubts_and_the_sound(editor, project):
    whole = editor.mend(editor.lines()[0], "early", "late")["line"]
    times = [word[2:] for word in editor.marks(whole)["words"]]
    editor.split(whole, "to the")
    run_jobs()
    first, second, *_ = editor.lines()
    assert [first["text"], second["text"]] == [
        "The children worked",
        "to the river late in the morning.",
    ]
    assert times[2][1] <= first["end"] == second["start"] <= times[3][0]
    now = [word[2:] for line in (first, second) for word in editor.marks(line)["words"]]
    assert np.allclose(now, times, atol=0.002)
    assert (editor.doubts(first), editor.doubts(second)) == (["worked"], [])
    assert {(line["basis"], line["speaker"]) for line in (first, second)} == {("machine", "Doctor")}
    sounds = [load_samples(str(project.clips.get(pk=one["id"]).audio)) for one in (first, second)]
    start, end = (round(whole[edge] * SAMPLE_RATE) for edge in ("start", "end"))
    assert np.array_equal(np.concatenate(sounds), read_samples(RECORDING)[start:end])
    assert [row["readable"] for row in editor.exported()] == editor.texts()


def test_an_open_hit_goes_on_is_paid_once_and_its_answers_reach_the_halves(editor, project):
    line = editor.lines()[0]
    launched(project, [project.clips.get(pk=line["id"])], each=3, reward=Decimal("0.10"))
    paid = answer(transcriber(project, "ana"), SAID[0], "en")
    decisions.approve(paid.pk, "", project.owner)
    typing = assignments.claim(transcriber(project, "ben"))
    _, second = editor.split(line, "to the")["new"]
    editor.mend(editor.split(second, "early")["new"][0], "river", "Rhine")
    run_jobs()
    assert unlaunched(project).count() == 2  # the other two sentences
    later = [
        assignments.submit(typing, response(SAID[0], "en")),
        answer(transcriber(project, "cho"), SAID[0], "en"),
    ]
    for one in later:
        decisions.approve(one.pk, "", project.owner)
    run_jobs()
    refresh().enqueue(project)
    run_jobs()
    assert counters() == [(3, 0, 3)]
    assert sorted(project.ledger.values_list("transcriber__name", "mills")) == [
        (name, 100) for name in ("ana", "ben", "cho")
    ]
    assert [(one["text"], one["basis"]) for one in editor.lines()[:3]] == [
        (text, "crowd") for text in ("The children walked", "to the Rhine", "early in the morning.")
    ]
    for one in (line, editor.lines()[0]):
        assert editor.client.get(reverse("clip", args=["talks", one["id"]])).status_code == 200


def test_gold_stays_with_its_sound_and_a_join_with_a_draft_is_unchecked(editor, project):
    set_gold(gold := project.clips.earliest("start"), SAID[0])
    halves = editor.split(editor.lines()[0], "early")["new"]
    assert [line["basis"] for line in halves] == ["checked", "checked"]
    editor.join(*editor.lines()[1:3])
    run_jobs()
    joined = editor.lines()[1]
    assert joined["text"].startswith("early in the morning. We brought")
    assert joined["basis"] == "machine" and editor.doubts(joined) == ["brought"]
    assert list(project.clips.exclude(gold=None).values_list("gold", "audio")) == [
        (SAID[0], gold.audio)
    ]


def test_a_neighbour_gives_way_to_a_retimed_clip(editor):
    before = editor.lines()
    editor.do("retime", **editor.seen(before[0]), start=0.1, end=4.5)
    assert [(one["start"], one["end"]) for one in editor.lines()[:2]] == [(0.1, 4.5), (4.5, 7.37)]
    assert editor.texts() == [line["text"] for line in before]


def test_any_changes_keep_the_words_and_can_be_undone_and_redone(editor):
    chance, states, done = random.Random(2), [editor.lines()], []
    words = " ".join(editor.texts())
    for _ in range(10):
        at = chance.randrange(len(lines := editor.lines()) - 1)
        line, spaces = lines[at], [n for n, c in enumerate(lines[at]["text"]) if c == " "]
        if spaces and (len(lines) < 4 or chance.random() < 0.4):
            done.append(editor.do("split", **editor.seen(line), position=chance.choice(spaces)))
        elif chance.random() < 0.6 and len(lines) > 2:
            done.append(editor.join(line, lines[at + 1]))
        else:
            times = {"start": line["start"], "end": line["end"] + 0.05}
            done.append(editor.do("retime", **editor.seen(line), **times))
        assert " ".join(editor.texts()) == words
        states.append(editor.lines())
    undone = [editor.do("swap", **editor.undoing(recut)) for recut in reversed(done)]
    assert editor.lines() == states[0]
    for recut, state in zip(reversed(undone), states[1:], strict=True):
        editor.do("swap", **editor.undoing(recut))
        assert editor.lines() == state


@pytest.mark.parametrize("since", ["typed", "checked", "speaker", "launched"])
def test_a_split_is_not_undone_over_later_work(editor, project, since):
    recut = editor.split(editor.lines()[0], "early")
    run_jobs()
    if since == "typed":
        editor.mend(recut["new"][0], "worked", "walked")
    elif since == "checked":
        editor.save(recut["new"][0], recut["new"][0]["text"], checked=True)
    elif since == "speaker":
        editor.do(
            "speakers", clips=[{"clip_id": recut["new"][0]["id"], "was": "Doctor", "name": "B"}]
        )
    else:
        launched(project, [project.clips.get(pk=recut["new"][0]["id"])])
    assert "detail" in editor.ask("swap", **editor.undoing(recut)) and len(editor.lines()) == 4


def test_typing_follows_a_clip_that_someone_else_has_split(editor):
    line = editor.lines()[0]
    editor.split(line, "early")
    assert editor.mend(line, "morning", "evening")["outcome"] == "merged"
    assert editor.save(line, "Nothing like it at all")["outcome"] == "conflict"
    assert editor.texts()[:2] == ["The children worked to the river", "early in the evening."]


def test_a_part_is_quoted_and_launched_alone(editor, project, requester):
    part = {"recording": editor.recording.pk, "start": 4.04, "end": 11.23}
    address = reverse("new-batch", args=["talks"])
    form = requester.get(address, part).context["form"]
    sent = {field.name: field.value() for field in form if field.value() is not None}
    quote = requester.post(address, sent).context["quote"]
    requester.post(address, sent | {"agreed": quote.terms})
    hits = project.batches.get().hits.order_by("clip__start")
    assert [hit.clip_id for hit in hits] == [line["id"] for line in editor.lines()[1:]]
    assert requester.get(address, part | {"end": "x"}).status_code == 404


def test_reports_are_settled_by_a_split_and_a_withdrawal_reaches_the_halves(editor, project):
    launched(project, [clip := project.clips.earliest("start")])
    turn = assignments.claim(transcriber(project, "ana"))
    assignments.skip(turn, Report(problem=Report.Problem.SEVERAL_SPEAKERS))
    editor.split(editor.lines()[0], "early")
    assert Report.objects.get().settled
    settle_reports(clip, withdraw=True)
    assert project.clips.filter(replaced=False, withdrawn=True).count() == 2


def test_a_replaced_clip_is_still_scattered(editor_of, project):
    editor = editor_of(repeats=4, drafted=False)
    clips = list(project.clips.order_by("start"))
    launched(project, clips[:3], each=1, scatter=Batch.Scatter.EVERYONE, scatter_share=50)
    editor.do("split", **editor.seen(editor.lines()[1]), seconds=5)
    ana = transcriber(project, "ana")
    assert [answer(ana).clip, answer(ana).clip] == [clips[0], clips[2]]
