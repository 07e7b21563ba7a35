"""Saving, merging, and what counts as checked."""

import pytest
from django.urls import reverse

from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.corpus.gold import set_gold
from crowdscribe.apps.hits.recruiting.transcribers import enrol, set_profile
from crowdscribe.apps.hits.work import assignments
from crowdscribe.errors import InputError
from testkit.long_recording import DRAFTS, add_drafts
from testkit.site import SENTENCES, answer, launched, run_jobs, transcriber

DRAFTED = [text for text, _ in DRAFTS]
SAID = [row["text"] for row in SENTENCES]


def test_an_edit_vouches_only_for_the_words_that_it_changes(editor, project):
    first = editor.lines()[0]
    assert editor.doubts(first) == ["worked"]
    line = editor.mend(first, "morning", "evening")["line"]
    refresh().enqueue(project)
    run_jobs()
    assert (line["basis"], line["edited"]) == ("machine", True)
    assert line["confidence"] == pytest.approx(first["confidence"], abs=0.01)
    assert editor.doubts(first) == ["worked"]
    row = editor.exported()[0]
    assert row["readable"] == line["text"] and row["text"].endswith("evening")
    assert row["unchecked"] == editor.exported()[1]["unchecked"]
    with pytest.raises(InputError, match="unchecked"):
        editor.exported("kaldi")

    line = editor.mend(line, "worked", "walked")["line"]
    assert editor.doubts(first) == [] and first["confidence"] < line["confidence"] < 1
    line = editor.save(line, line["text"], checked=True)["line"]
    assert [one["basis"] for one in editor.lines()] == ["checked", "machine", "machine"]
    undone = editor.save(line, first["text"], checked=False)["line"]
    assert undone == first | {"confidence": pytest.approx(first["confidence"], abs=0.02)}


def test_answers_mend_the_words_that_an_edit_left_alone(editor, project):
    line = editor.mend(editor.lines()[0], "river", "Rhine")["line"]
    launched(project, [project.clips.get(pk=line["id"])], each=3)
    for name in "abc":
        answer(transcriber(project, name), SAID[0], "en")
    run_jobs()
    now = editor.lines()[0]
    assert (now["text"], now["basis"]) == (SAID[0].replace("river", "Rhine"), "crowd")
    late = editor.mend(line, "early", "late", checked=True)  # Its page had not seen them yet.
    assert late["outcome"] == "merged" and late["line"]["basis"] == "crowd"
    assert "walked to the Rhine late" in late["line"]["text"]


def test_two_people_are_merged_or_told(editor):
    line = editor.lines()[0]
    editor.mend(line, "worked", "walked")
    assert editor.mend(line, "morning", "evening")["outcome"] == "merged"
    clash = editor.mend(line, "worked", "woke")
    assert clash["outcome"] == "conflict"
    assert clash["line"]["text"] == editor.texts()[0] == SAID[0].replace("morning", "evening")


def test_a_save_whose_reply_was_lost_is_no_rival_to_the_next(editor):
    line = editor.lines()[0]
    lost = editor.mend(line, "worked", "wal")["line"]["text"]
    assert editor.mend(line, "worked", "walked", unanswered=[lost])["line"]["text"] == SAID[0]


def test_typing_from_scratch_outlasts_a_draft_and_undoing_it_leaves_no_transcript(editor_of):
    editor = editor_of(drafted=False)
    first, second, _ = editor.lines()
    assert editor.save(first, "All my own.")["line"]["basis"] == "checked"
    assert editor.save(editor.save(second, "x")["line"], "")["line"] == second
    assert Consensus.objects.count() == 1
    add_drafts(editor.recording, list(editor.recording.clips.order_by("start")))
    assert editor.texts() == ["All my own.", *DRAFTED[1:]]


def test_gold_is_shown_and_never_changed_by_typing(editor, project):
    set_gold(clip := project.clips.earliest("start"), SAID[0])
    line = editor.lines()[0]
    assert (line["text"], line["basis"]) == (SAID[0], "gold")
    typed = editor.mend(line, "river", "sea")["line"]
    assert typed["basis"] == "checked" and project.clips.get(pk=clip.pk).gold == SAID[0]
    assert editor.save(typed, SAID[0])["line"] == line


def test_replacing_across_the_project_checks_nothing_and_can_be_undone(editor, editor_of):
    other = editor_of("Other")
    counts = [
        editor.do("find", words="the", **terms)["times"]
        for terms in ({}, {"match_case": True}, {"recording_id": other.recording.pk})
    ]
    assert counts == [10, 8, 5]
    assert [editor.do("find", words="ear", whole_words=w)["times"] for w in (True, False)] == [0, 2]
    assert editor.do("find", words=".*")["times"] == 0
    changes = editor.do("replace", words="WIDOW", new=r"window \1")
    assert editor.texts()[2] == other.texts()[2] == SAID[2].replace("window", r"window \1")
    assert all(row.unchecked for row in Consensus.objects.all())
    other.mend(other.lines()[2], "house", "room")
    back = [{"clip_id": c["clip_id"], "base": c["after"], "text": c["before"]} for c in changes]
    editor.do("save", texts=back)
    assert editor.texts() == DRAFTED and other.texts()[2] == DRAFTED[2].replace("house", "room")


def test_only_the_minutes_that_changed_are_sent_again(editor_of):
    editor = editor_of(repeats=27, drafted=False)
    known = ",".join(one["name"] for one in editor.get("recording-lines").json()["windows"])
    editor.save(editor.lines()[-1], "Late.")
    early, late = editor.get("recording-lines", known=known).json()["windows"]
    assert early["lines"] is None and late["lines"][-1]["text"] == "Late."


def test_a_speaker_is_not_changed_over_someone_elses_change(editor):
    change = {"clip_id": editor.lines()[0]["id"], "was": "Doctor"}
    editor.do("speakers", clips=[change | {"name": "Nurse"}])
    assert "Someone else" in editor.ask("speakers", clips=[change | {"name": "Porter"}])["detail"]
    assert [line["speaker"] for line in editor.lines()] == ["Nurse", "Doctor", "Patient"]


def test_a_clip_that_one_is_transcribing_cannot_be_read_found_or_changed(editor, project):
    line = editor.lines()[0]
    launched(project, [project.clips.get(pk=line["id"])], each=1)
    set_profile(owner := enrol(project, project.owner), "en", False)
    assignments.claim(owner)
    assert editor.texts()[0] == editor.marks(line)["text"] == ""
    assert editor.do("find", words="river")["times"] == 0
    typed = {"clip_id": line["id"], "base": "", "text": "x"}
    assert "transcribing" in editor.ask("save", texts=[typed])["detail"]


def test_bad_requests_are_refused_and_change_nothing(editor):
    before = editor.lines()
    seen, typed = editor.seen(before[0]), {"clip_id": before[0]["id"], "base": ""}
    for change, values in [
        ("save", {"texts": [typed | {"text": "a\0"}]}),
        ("save", {"texts": [typed | {"text": "a" * 100_001}]}),
        ("replace", {"words": " ", "new": "x"}),
        ("split", seen),
        ("split", seen | {"position": 0}),
        ("split", seen | {"seconds": 9}),
        ("retime", seen | {"start": 2, "end": 1}),
        ("retime", seen | {"start": 0, "end": 9}),
        ("retime", seen | {"start": 0, "end": 99}),
        ("join", {"clips": [seen]}),
        ("join", {"clips": [seen, editor.seen(before[2])]}),
        ("swap", {"clips": [seen], "back": [before[1]["id"]]}),
    ]:
        assert editor.ask(change, **values).get("detail"), (change, values)
    address = reverse("edit-recording", args=["talks", editor.recording.pk, "save"])
    assert editor.client.post(address, b"\xff{", content_type="application/json").status_code == 422
    assert editor.lines() == before
