"""Correcting a draft and settling a doubt, through the transcriber's pages."""

import re
from html import unescape

import pytest
from django.urls import reverse

from crowdscribe.apps.accounts.models import User
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.corpus.models import Clip, Draft
from crowdscribe.apps.exchange.exports.final_texts import BY_DRAFT
from crowdscribe.apps.hits.counted_answers import as_answers, counted
from crowdscribe.apps.hits.models import Assignment
from crowdscribe.apps.hits.work.assignments import Response, claim, expire_claims, submit
from crowdscribe.fusion.reviewing.care import Care
from testkit.drafted_clips import drafted_clips, written
from testkit.site import body, counters, launched, run_jobs, run_out, transcriber

DRAFT = "We saw a house by an old mill, and so we sat on it."
SAID = DRAFT.replace("mill", "hill")
# Only "house" can give way, and only to the second draft's "mouse".
DRAFTS = [
    written(DRAFT, mill=[0.6, "hill,", "bill,"]),
    written("A mouse is on it.", on=[0.7, "in"]),
]


@pytest.fixture(autouse=True)
def always_planting(monkeypatch):
    monkeypatch.setattr(Care, "planting_rate", 1)


@pytest.fixture
def clips(project):
    return drafted_clips(project, DRAFTS)


@pytest.fixture
def take(project, clips, as_user):
    def first_clip(kind, name="ana", **terms):
        if not project.batches.filter(kind=kind):
            launched(project, clips, **{"each": 1, "kind": kind, "questions": []} | terms)
        turn = claim(transcriber(project, name))
        return turn, as_user(turn.transcriber.user), reverse("answer", args=["talks", turn.pk])

    return first_clip


def transcript(clip):
    run_jobs()
    return Consensus.objects.get(clip=clip).readable


def lines(turn, real, planted):
    sheet = turn.shown()
    return "\n".join(planted if one.first == sheet.plant.at else real for one in sheet.doubts)


def test_a_missed_planted_error_reaches_nobody_and_the_correction_beside_it_does(
    project, clips, take, requester, as_user
):
    turn, client, page = take("correct")
    shown = client.get(page).text
    assert f"{DRAFT.replace('house', 'mouse')}</textarea>" in shown
    assert "house" not in shown
    assert "an error that we planted" in shown
    assert client.post(page, {"text": SAID.replace("house", "mouse")}).status_code == 302
    assert transcript(clips[0]) == SAID
    turn.refresh_from_db()
    assert (turn.text, turn.mended) == (SAID, False)
    administrator = as_user(User.objects.create_superuser("root"))
    seen = [
        administrator.get(reverse("admin:hits_assignment_change", args=[turn.pk])).text,
        requester.get(reverse("clip", args=["talks", clips[0].pk])).text,
        requester.get(reverse("review", args=["talks"])).text,
    ]
    assert all("hill" in text and "mouse" not in text for text in seen)
    assert "A planted error was missed" in seen[-1]
    table = requester.get(reverse("download", args=["talks", "answers", "tsv"]))
    assert b"mouse" not in body(table)


@pytest.mark.parametrize(("planted", "unchecked"), [("mouse", True), ("house", False)])
def test_a_draft_that_was_waved_through_stays_unchecked(clips, take, planted, unchecked):
    _, client, page = take("correct")
    client.post(page, {"text": DRAFT.replace("house", planted)})
    assert transcript(clips[0]) == DRAFT
    assert Clip.objects.filter(BY_DRAFT, pk=clips[0].pk).exists() == unchecked


def test_sending_twice_counts_once_and_amending_earns_no_care(take):
    turn, client, page = take("correct")
    missed = {"text": DRAFT.replace("house", "mouse")}
    assert [client.post(page, missed).status_code for _ in range(2)] == [302, 302]
    client.post(page, {"text": SAID + " mouse", "amend": ""})
    turn.refresh_from_db()
    assert (turn.text, turn.mended) == (SAID, False)
    assert counters()[0] == (1, 0, 1)


def test_a_settled_doubt_reaches_the_transcript(project, clips, take):
    turn, client, page = take("settle")
    shown = unescape(client.get(page).text)
    assert sorted(re.findall(r'name="gap-2" value="(\w+)"', shown)) == ["bill", "hill", "mill"]
    assert shown.count("mill") == shown.count("hill")
    assert "in each of the gaps" in client.post(page, {"text": lines(turn, "?", "house")}).text
    client.post(page, {"text": lines(turn, "hill", "house")})
    assert transcript(clips[0]) == SAID
    [answer] = as_answers(counted(project))
    assert (answer.text, answer.review.heard) == (SAID, {7})
    assert answer.review.care == pytest.approx(1 / 3, abs=0.01)


def test_saved_typing_and_its_sheet_outlast_the_time_limit(project, take):
    turn, client, page = take("correct")
    client.post(f"{page}draft/", {"text": "We saw a mouse by", "edited_at": 5})
    run_out(turn)
    expire_claims()
    submit(claim(turn.transcriber), Response("A mouse is on it."))
    again = claim(turn.transcriber)
    assert (again.pk, again.shown()) == (turn.pk, turn.shown())
    assert "We saw a mouse by</textarea>" in client.get(page).text


def test_whoever_types_blind_gets_nothing_of_the_draft(take):
    turn, client, page = take("blind")
    replies = [client.get(page), client.post(f"{page}next/"), client.post(page, {"text": ""})]
    assert not any(word in reply.text for reply in replies for word in ("mill", "house", "mouse"))
    assert turn.sheet is None


def test_whoever_has_seen_a_draft_is_not_asked_to_type_it_blind(project, clips, take):
    turn, _, _ = take("correct")
    run_out(turn)
    expire_claims()
    project.batches.update(state="paused")
    launched(project, clips[:1], each=1)
    assert claim(turn.transcriber) is None
    assert claim(transcriber(project, "ben")).sheet is None


def test_a_launched_draft_is_kept_as_it_is(take):
    take("settle")
    assert not Draft.objects.filter(shown=False).exists()


@pytest.mark.parametrize("kind", ["correct", "settle"])
def test_hidden_gold_is_of_the_batchs_kind(project, clips, kind, monkeypatch):
    project.clips.filter(pk=clips[0].pk).update(gold=SAID)
    launched(project, clips[1:], kind=kind, gold_rate=50, check_budget=1)
    monkeypatch.setattr("secrets.randbelow", lambda _: 0)
    turn = claim(transcriber(project, "ana"))
    assert (turn.purpose, turn.shown().kind) == ("check", kind)


def test_carelessness_is_flagged_on_all_their_answers_and_shown(project, requester):
    launched(project, drafted_clips(project, DRAFTS[:1] * 5 + DRAFTS[1:]), each=2, kind="correct")
    for name, text in [("careful", SAID), ("careless", DRAFT.replace("house", "mouse"))]:
        person = transcriber(project, name)
        for _ in range(5):
            submit(claim(person), Response(text))
    run_jobs()
    flagged = Assignment.objects.filter(flags__contains="careless")
    assert list(flagged.values_list("transcriber__name", flat=True)) == ["careless"] * 5
    assert "0 of 5 planted" in requester.get(reverse("transcriber", args=["talks", person.pk])).text
    assert "83%" in requester.get(reverse("transcribers", args=["talks"])).text
    assert transcript(project.clips.first()) == SAID


def test_someone_who_mends_planted_errors_and_spoils_the_rest_changes_nothing(project):
    usual = written(DRAFT, **{word: [0.97] for word in DRAFT.replace(",", "").split()})
    clips = drafted_clips(project, [usual] * 4 + DRAFTS[1:])
    launched(project, clips, each=1, kind="correct")
    person = transcriber(project, "rash")
    for _ in range(4):
        submit(claim(person), Response("We saw a house by an odd well, but no he set on it."))
    assert {transcript(clip) for clip in clips[:4]} == {DRAFT}
    assert set(person.assignments.values_list("mended", "flags")) == {(True, "far fast")}


def test_a_doubt_is_too_fast_only_against_what_had_to_be_heard(take):
    turn, _, _ = take("settle")
    Assignment.objects.filter(pk=turn.pk).update(work_seconds=7)  # of a clip of 10
    submit(turn, Response(lines(turn, "hill", "house")))
    run_jobs()
    assert Assignment.objects.get(pk=turn.pk).flags == ""


def test_spoiling_a_draft_is_far_from_the_gold(project, clips, monkeypatch):
    project.clips.filter(pk=clips[0].pk).update(gold=SAID)
    launched(project, clips[1:], kind="correct", gold_rate=50, check_budget=2)
    monkeypatch.setattr("secrets.randbelow", lambda _: 0)
    flags = []
    for name, text in [("ana", DRAFT), ("ben", DRAFT.replace("so we sat", "x y z"))]:
        turn = submit(claim(transcriber(project, name)), Response(text))
        flags.append("gold" in Assignment.objects.get(pk=turn.pk).flags)
    assert flags == [False, True]


@pytest.mark.parametrize(("kind", "title"), [("correct", "Corrige"), ("settle", "Resuelve")])
def test_the_pages_are_in_spanish_too(take, kind, title):
    _, client, page = take(kind)
    shown = client.get(page, headers={"Accept-Language": "es"}).text
    assert f"<h1>{title}" in shown
    assert not re.search(r'data-start="\d+,', shown)
