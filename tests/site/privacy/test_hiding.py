"""The rules of hiding. The drafts are made up, and the sound is noise."""

import importlib

import pytest
from django.apps import apps
from django.urls import reverse

from crowdscribe.apps.accounts.membership import find_project, free_slug
from crowdscribe.apps.accounts.models import User
from crowdscribe.apps.common.storage import files_under
from crowdscribe.apps.corpus.clip_audio import delete_unused_sounds
from crowdscribe.apps.corpus.gold import add_gold, set_gold
from crowdscribe.apps.corpus.speakers import give_clips_to
from crowdscribe.apps.erasure.recordings import delete_recording
from crowdscribe.apps.exchange.exports.exporter import Exporter
from crowdscribe.apps.exchange.exports.request import ExportRequest
from crowdscribe.apps.exchange.imports.answer_rows import import_answers
from crowdscribe.apps.hits.models import Assignment, WorkSettings
from crowdscribe.apps.hits.recruiting.transcribers import set_profile, start_visit
from crowdscribe.apps.hits.work.assignments import claim, submit
from crowdscribe.apps.privacy import concealing, hiding
from crowdscribe.apps.privacy.rules import Rules
from crowdscribe.apps.privacy.suggesting import drafts_of, suggested_by
from crowdscribe.apps.review.corrections import correct
from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.transcript_table import Transcript
from testkit.site import QUESTIONNAIRE, answer, launched, response, run_jobs, transcriber

SAID = "Good morning Marisol Quintero, how are things?"
HIDDEN = "Good morning [name], how are things?"


def hide(project, *terms, tag="[name]"):
    added = hiding.add_terms(project, [(term, tag) for term in terms], project.owner)
    run_jobs()
    return added[0]


def answered(visit, *texts):
    launched(visit.project, visit.clips[:1], each=len(texts))
    for number, text in enumerate(texts):
        answer(transcriber(visit.project, f"typist{number}"), text, "en")
    run_jobs()


def answers(visit):
    return list(visit[0].assignments.order_by("pk").values_list("text", flat=True))


def test_a_term_is_hidden_in_every_text_however_it_was_spelled_and_comes_back(project, visit):
    visit.draft("Good morning Mary soul Kintero, how are things?", "Fine.", "Good.")
    typed = [SAID, "good morning merry sole keen tarot how are things"]
    answered(visit, *typed)
    set_gold(visit[0], SAID)
    before = visit[0]
    term = hide(project, "Marisol Quintero")
    clip = visit[0]
    assert clip.draft.text == clip.gold == clip.consensus.readable == HIDDEN
    assert answers(visit) == [HIDDEN, "good morning [name] how are things"]
    assert "tarot" not in str([clip.consensus.detail, clip.draft.detail])
    assert (visit.toned(0), visit.toned(1)) == ((0.85, 2.65), None)
    hiding.remove_term(term, None)
    run_jobs()
    clip = visit[0]
    assert (clip.audio, clip.gold, clip.draft.detail) == (before.audio, SAID, before.draft.detail)
    assert answers(visit) == typed and "Quintero" in clip.consensus.readable
    assert not project.originals.exists()


def test_a_clip_is_held_back_until_its_draft_has_been_searched(project, new_visit, as_user):
    hide(project, "Marisol")
    visit = new_visit()
    launched(project, visit.clips)
    ana = transcriber(project, "ana")
    assert claim(ana) is None
    visit.draft(None, "I saw ~parasol|Marisol there")
    held = claim(ana)
    assert (held.clip, held.clip.draft.text) == (visit[1], "I saw [name] there")
    sound = reverse("assignment-audio", args=["talks", held.pk])
    first = as_user(ana.user).get(sound)
    assert as_user(ana.user).get(sound, headers={"If-None-Match": first["ETag"]}).status_code == 304
    hiding.add_terms(project, [("there", "[place]")], None)
    assert as_user(ana.user).get(sound).status_code == 404
    with pytest.raises(InputError, match="yet to be searched"):
        Exporter(project, ExportRequest("tsv"))
    run_jobs()
    assert as_user(ana.user).get(sound, headers={"If-None-Match": first["ETag"]}).status_code == 200


def test_a_phrase_that_runs_on_into_the_next_clip_is_hidden_in_both(project, visit):
    hide(project, "555-0134", tag="[number]")
    visit.draft("you can call me on five five five")
    assert visit.toned(0) is None
    visit.draft(None, "oh one thirty four any time")
    assert [visit[at].draft.text for at in (0, 1)] == [
        "you can call me on [number]",
        "[number] any time",
    ]
    assert (visit.toned(0), visit.toned(1)) == ((2.35, 4), (0, 2.15))


def test_a_name_that_only_an_answer_has_is_placed_by_the_draft(project, visit):
    visit.draft("Good morning very small, how are things?")
    hide(project, "Marisol")
    assert visit.toned(0) is None
    answered(visit, "Good morning Marisol, how are things?")
    assert visit.toned(0) == (0.85, 2.15) and visit[0].draft.text == HIDDEN


@pytest.mark.parametrize("tag", ["[name]", "[Patient's name]", "[nombre del paciente]"])
def test_a_tag_typed_by_hand_holds_until_it_is_shown_again(project, visit, tag):
    visit.draft(SAID)
    answered(visit, SAID, f"Good morning {tag}, how are things?", SAID)
    assert visit.toned(0) == (0.85, 2.15)
    assert answers(visit)[::2] == [HIDDEN, HIDDEN] and visit[0].consensus.readable == HIDDEN
    hiding.show_again(project.hidden_stretches.get(), None)
    run_jobs()
    assert visit.toned(0) is None and visit[0].consensus.readable == SAID
    correct(visit[0], HIDDEN, None)
    assert visit.toned(0) == (0.85, 2.15)


@pytest.mark.parametrize("drafted", [True, False])
def test_an_answer_of_one_tag_erases_nobodys_words_and_is_flagged(project, visit, drafted):
    visit.draft(SAID if drafted else None)
    answered(visit, "[name]", SAID)
    assert answers(visit) == ["[name]", HIDDEN]
    assert ["tags" in one.flags for one in visit[0].assignments.order_by("pk")] == [True, False]
    assert visit[0].consensus.readable == HIDDEN
    assert not drafted or visit.toned(0) == (0.85, 2.15)


def test_with_no_times_the_whole_clip_has_a_tone_until_an_aligner_narrows_it(project, visit):
    launched(project, visit.clips[:1], each=2)
    answer(transcriber(project, "ana"), "Good morning Marisol, how are all of you?", "en")
    answer(transcriber(project, "bo"), "Good morning [name], how are all of you?", "en")
    assert visit.toned(0) == (0, 4)
    assert answers(visit) == ["Good morning [name], how are all of you?"] * 2
    run_jobs()
    assert visit.toned(0) == (0.85, 1.65)


def test_someone_who_hears_only_a_tone_hides_no_words(project, visit):
    answered(visit, SAID, HIDDEN, "[name]")
    assert answers(visit) == [HIDDEN, HIDDEN, "[name]"] and visit.toned(0) == (0, 4)


def test_whatever_people_type_for_a_tone_it_stays_as_it_is(project, visit):
    visit.draft("Good morning Marisol Quintero, well come back")
    hiding.hide_stretch(visit.recording, 1, 2, "name", None)
    answered(visit, *(f"Good morning {typed}welcome back" for typed in ("[name] ", "[beep] ", "")))
    assert answers(visit) == ["Good morning [name] welcome back"] * 3
    assert project.hidden_stretches.count() == 1 and "[name]" in visit[0].consensus.readable


def test_a_stretch_reaches_other_channels_and_clips_that_are_cut_later(project, visit):
    visit.draft(SAID)
    hiding.hide_stretch(visit.recording, 1, 2, "[name]", None)
    visit.clips.append(visit.add("other channel", 0.5, channel=1))
    assert visit.toned(3) == (0.35, 1.65)
    visit.draft("Good morning merry sole, how are things?")
    assert visit[0].draft.text == HIDDEN
    delete_unused_sounds(project)
    assert visit.toned(0) == (0.85, 2.15)
    delete_recording(visit.recording, None)
    run_jobs()
    assert not list(files_under(project.file_name("clips")))
    assert not (project.originals.exists() or project.hidden_stretches.exists())


@pytest.mark.parametrize("kind", ["correct", "settle"])
def test_a_sheet_in_someones_hands_is_hidden_and_can_still_be_answered(
    project, visit, as_user, kind
):
    visit.draft("Hello ~Marisol|parasol Quintero how are ~you|ewe today then")
    launched(project, visit.clips[:1], each=1, kind=kind)
    held = claim(ana := transcriber(project, "ana"))
    client, page = as_user(ana.user), reverse("answer", args=["talks", held.pk])
    client.post(reverse("save-draft", args=["talks", held.pk]), {"edited_at": 1, "text": "Marisol"})
    assert "Marisol" in client.get(page).text
    hide(project, "Marisol Quintero")
    assert not any(word in client.get(page).text for word in ("Marisol", "parasol", "Quintero"))
    reply = "Marisol\newe" if kind == "settle" else "Hello Marisol Quintero how are ewe today then"
    for _ in ("first", "its reply was lost"):
        assert client.post(page, QUESTIONNAIRE | {"text": reply}).status_code == 302
    run_jobs()
    held.refresh_from_db()
    assert held.text == "Hello [name] how are ewe today then" and "Marisol" not in held.reply
    assert "[name]" in visit[0].consensus.readable


@pytest.mark.parametrize("few", [500, 0], ids=["a small import", "a large one"])
def test_imported_texts_are_hidden_and_can_be_imported_again(project, visit, monkeypatch, few):
    monkeypatch.setattr(concealing, "ROWS_PER_QUERY", few)
    visit.draft(SAID, SAID)
    table = [Answer("visit-0001", "w1", HIDDEN), Answer("visit-0001", "w2", SAID)]
    table += [Answer("silent", "w1", HIDDEN), Answer("silent", "w2", SAID)]
    assert [import_answers(project, table, {}, "a.tsv") for _ in range(2)] == [4, 0]
    assert set(Assignment.objects.values_list("text", flat=True)) == {HIDDEN}
    add_gold(project, [Transcript("visit-0002", HIDDEN)], "gold.tsv")
    assert visit.toned(0) == visit.toned(1) == (0.85, 2.15)


def test_tags_from_before_an_upgrade_get_their_tone(project, visit):
    visit.draft(SAID)
    project.clips.filter(pk=visit[0].pk).update(gold=HIDDEN)
    upgrade = importlib.import_module("crowdscribe.apps.privacy.migrations.0002_typed_tags")
    upgrade.hold_back_tagged_clips(apps, None)
    run_jobs()
    assert visit.toned(0) == (0.85, 2.15) and not visit[0].awaits_hiding


def test_a_clip_with_a_tone_is_left_out_of_training(project, visit):
    visit.draft(SAID, "Fine.", "Good.")
    for at in range(3):
        correct(visit[at], "some words", None)
    hiding.hide_stretch(visit.recording, 3.9, 4.4, "[hidden]", None)  # Its margin reaches the next.
    assert list(Exporter(project, ExportRequest("kaldi")).clips) == [visit[2]]


def test_labels_and_notes_are_hidden_and_come_back(project, new_visit):
    visit = new_visit(name="QuinteroMarisol_2024")
    visit.draft("a", "b", "c")
    give_clips_to(visit.clips[:1], "Marisol")
    WorkSettings.objects.create(project=project, glossary="Xarelto\nQuintero: the patient")
    batch = launched(project, visit.clips, instructions="She is Marisol.")

    def labels():
        batch.refresh_from_db()
        clip = visit[0]
        names = [clip.name, clip.recording.name, clip.recording.file_name, clip.speaker.name]
        return [*names, batch.instructions, WorkSettings.of(project).glossary]

    before, term, code = labels(), hide(project, "Marisol Quintero"), visit.recording.pk
    assert labels() == [
        *(f"recording-{code}{end}" for end in ("-0001", "", ".wav")),
        *(f"Person {visit[0].speaker_id}", "She is [name].", "Xarelto"),
    ]
    give_clips_to(visit.clips[1:2], "Marisol")
    assert visit[1].speaker == visit[0].speaker
    hiding.remove_term(term, None)
    run_jobs()
    assert labels() == before


def test_a_project_that_is_named_after_someone_gets_a_code_and_keeps_its_people(
    project, visit, requester, api, client
):
    visit.draft("a", "b", "c")
    launched(project, visit.clips)
    stranger = start_visit(project.public_links.create(name="Study", id_parameter="id"), "x")
    set_profile(stranger.transcriber, "en", False)
    client.get(stranger.get_absolute_url())
    project.events.create(name="Talks live", language="en")
    term, code = hide(project, "Ana Talks"), f"project-{project.pk}"
    for slug in ("talks", code):
        for someone, page in [(client, "earnings"), (requester, "export")]:
            reply = someone.get(reverse(page, args=[slug]))
            assert reply.status_code == 200
            assert "talks" not in reply.text.replace(reply.request["PATH_INFO"], "").lower()
    assert api("get", "privacy").status_code == 200
    assert Exporter(project, ExportRequest("tsv")).file_name.startswith(code)
    assert project.events.get().name == "[name] live"
    assert find_project("Talks") == project and free_slug("Talks") == "talks-2"
    hiding.remove_term(term, None)
    project.refresh_from_db()
    assert (project.name, project.slug) == ("Talks", code)


def test_names_are_taken_as_they_are_pasted(project, requester):
    pasted = "\ufeff1. Fresno\t Tulsa\xa0Hills\r\n\r\n2) Gary\u2028• Reno\t\t"
    requester.post(reverse("privacy", args=["talks"]), {"terms": pasted, "tag": "[place]"})
    said = "Gary or Reno or Fresno or Tulsa Hills"
    assert Rules.of(project).hidden(said) == " or ".join(["[place]"] * 4)


def test_hiding_again_changes_nothing(project, visit):
    visit.draft(SAID, "Marisol again")
    answered(visit, "morning [name] things", "Good evening Mrs Quintero how are things")
    hide(project, "Marisol Quintero")

    def state():
        stretches = list(project.hidden_stretches.values_list("pk", "start", "end"))
        return stretches, answers(visit), visit[0].audio, visit[0].consensus.as_of

    before = state()
    concealing.conceal(project, [clip.pk for clip in visit.clips])
    assert state() == before


def test_the_pages_and_the_api_do_the_same(project, visit, requester, api):
    visit.draft("Call Marisol Quintero at 555 0134", "We moved to Fresno")
    page = requester.get(reverse("suggestions", args=["talks"])).text
    assert "Suggestions miss things" in page and 'value="[name] Marisol Quintero"' in page
    requester.post(reverse("suggestions", args=["talks"]), {"hide": ["[name] Marisol Quintero"]})
    run_jobs()
    left = [(one["text"], one["tag"]) for one in api("get", "privacy/suggestions").json()["items"]]
    assert left == [("Fresno", "[place]"), ("555 0134", "[number]")]
    api("post", "privacy/terms", {"terms": ["Fresno"], "tag": "[place]"})
    marked = api(
        "post", f"recordings/{visit.recording.pk}/stretches", {"start": 2, "end": 3}
    ).json()
    assert api("patch", "privacy", {"hide_file_names": True}).json()["clips_held_back"] == 3
    run_jobs()
    assert [visit[at].draft.text for at in (0, 1)] == [
        "Call [name] at [name]",
        "We moved to [place]",
    ]
    original = api("get", f"clips/{visit[0].pk}/original").json()
    assert (original["name"], original["draft"]) == (
        "visit-0001",
        "Call Marisol Quintero at 555 0134",
    )
    assert visit[0].name == f"recording-{visit.recording.pk}-0001"
    page = requester.get(reverse("privacy", args=["talks"])).text
    assert all(
        shown in page for shown in ("<bdi>555 0134</bdi>", "visit.wav", "1 clip has no draft")
    )
    api("delete", f"privacy/stretches/{marked['id']}")
    assert visit[0].draft.text == "Call [name] at 555 0134"
    for terms in ([], [" "], ["?"], ["[name]"], ["x" * 201]):
        assert api("post", "privacy/terms", {"terms": terms}).status_code == 422
    for start, end in [(-1, 1), (2, 1), (99, 100)]:
        path = f"recordings/{visit.recording.pk}/stretches"
        assert api("post", path, {"start": start, "end": end}).status_code == 422


def test_a_suggestion_is_shown_among_whole_words(project, visit):
    visit.draft("Unquestionably so, notwithstanding everything, in Fresno we rest")
    [one] = suggested_by(list(drafts_of(project, None)))
    assert (one.before, one.after) == ("…so, notwithstanding everything, in ", " we rest")


def test_only_a_requester_reads_what_a_failed_job_quotes(project, api, with_token):
    hide(project, "Marisol")
    researcher = User.objects.create_user("researcher")
    project.memberships.create(user=researcher, role="researcher")
    for kind, error in [("exchange.read_import", "xMarisol.csv, row 2"), ("other", "No Marisol.")]:
        project.jobs.create(kind=kind, key=kind, arguments={}, status="failed", error=error)
    assert api("get", "jobs").text.count("Marisol") == 2
    seen = with_token(researcher)("get", "jobs").text
    assert "Marisol" not in seen and "No [name]." in seen


def test_a_project_that_hides_nothing_stores_nothing(project, visit):
    visit.draft(SAID)
    launched(project, visit.clips[:1], each=1)
    submit(claim(transcriber(project, "ana")), response("[phone rings] [inaudible] hello", "en"))
    assert not hiding.PrivacySettings.objects.exists()
