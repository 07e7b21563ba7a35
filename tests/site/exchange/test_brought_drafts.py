"""Timed transcripts and tables with times, attached to a recording."""

import json

import numpy as np
import pysubs2
import pytest
from django.urls import reverse

from crowdscribe.apps.corpus.clip_audio import load_samples
from crowdscribe.apps.corpus.drafts.store import mark_shown, store_drafts
from crowdscribe.apps.corpus.models import Cutting, Draft
from crowdscribe.apps.corpus.recordings import add_recording
from crowdscribe.apps.exchange import transfers
from crowdscribe.apps.exchange.exports.request import ExportRequest
from crowdscribe.apps.exchange.imports.drafts import DraftImporter
from crowdscribe.apps.hits.models import Hit
from crowdscribe.audio.files import read_samples
from crowdscribe.errors import InputError
from crowdscribe.formats import draft
from crowdscribe.formats.timed.reader import read_timed
from crowdscribe.formats.writers.subtitles.files import Cue, to_srt, to_webvtt
from testkit.site import RECORDING, SENTENCES, body, launched, run_jobs, upload

CUES = [
    Cue(float(row["start"]), float(row["end"]), row["text"], speaker)
    for row, speaker in zip(SENTENCES, ["Ana", "Bo", "Bo"], strict=True)
]
SAID = [cue.text for cue in CUES]
TWO_VOICES = to_webvtt(
    [Cue(0.35, 1.8, "The children walked", "Ana"), Cue(1.9, 3.3, "Did they?", "Bo")]
)


@pytest.fixture
def talk(project):
    project.language = "fr"  # No model serves it, so nothing is drafted or aligned.
    project.save()
    recording = add_recording(project, upload("talk.opus"), Cutting.PAUSES)
    run_jobs()
    assert recording.clips.count() == 3
    return recording


@pytest.fixture
def bring(project):
    def imported(name, content, **options):
        files = {"table": upload(name, content.encode())}
        made = transfers.start_import(project, project.owner, files, confirmed=True, **options)
        run_jobs()
        made = project.imports.get(pk=made.pk)
        return made.summary if made.stored else made.job.error

    return imported


def drafts(recording):
    return list(recording.clips.order_by("start").values_list("draft__text", flat=True))


def assert_sounds_fit(project, settings):
    whole = read_samples(RECORDING)
    for clip in project.clips.all():
        stretch = whole[round(clip.start * 16_000) : round(clip.end * 16_000)]
        assert np.array_equal(load_samples(str(clip.audio)), stretch)
    kept = {path.name for path in settings.MEDIA_ROOT.rglob("clips/*.flac")}
    assert kept == {str(clip.audio).rpartition("/")[2] for clip in project.clips.all()}


def test_subtitles_are_previewed_attached_and_exported_as_they_came(project, talk, requester):
    address = reverse("import", args=["talks"])
    assert '"talk" selected' in requester.get(address, {"recording": "talk"}).text
    file = upload("other name.srt", to_srt(CUES).encode())
    page = requester.post(address, {"table": file, "recording": "talk"}).url
    run_jobs()
    assert SAID[1] in requester.get(page).text
    assert not Draft.objects.exists()
    requester.post(f"{page}confirm/")
    run_jobs()
    assert "will not replace these drafts" in requester.get(page).text
    assert drafts(talk) == SAID
    assert not Hit.objects.exists()
    export = transfers.start_export(project, project.owner, ExportRequest("vtt"))
    run_jobs()
    export.refresh_from_db()
    text = body(transfers.exported_file(export, project.owner)).decode()
    events = pysubs2.SSAFile.from_string(text, keep_unknown_html_tags=True)
    assert [event.text.replace("\\N", " ") for event in events] == [
        f"<v {cue.speaker}>{cue.text}" for cue in CUES
    ]
    assert [event.start / 1000 for event in events] == pytest.approx(
        [c.start for c in CUES], abs=0.05
    )


def test_words_keep_their_times_and_confidences_and_fuse_with_answers(talk, bring):
    words = [
        {"word": " We", "start": 4.1, "end": 4.3, "probability": 0.9},
        {"word": " 2"},
        {"word": " bread.", "start": 5, "end": 5.5, "probability": 0.3},
    ]
    content = json.dumps({"segments": [{"start": 4, "end": 6, "words": words}]})
    assert bring("talk.json", content)["drafts"]["clips_without_words"] == 2
    clip = talk.clips.get(draft__file_name="talk.json")
    found = [
        (clip.start + w.start, clip.start + w.end, w.confidence) for w in clip.draft.whole().words
    ]
    assert found == [pytest.approx(one) for one in [(4.1, 4.3, 0.9), (4.3, 5, None), (5, 5.5, 0.3)]]
    assert (clip.consensus.readable, clip.consensus.used) == ("We 2 bread.", 0)


def test_the_machine_never_replaces_it_and_it_never_replaces_a_shown_one(project, talk, bring):
    first, second, _ = talk.clips.order_by("start")
    store_drafts(project, [Draft.of(first, draft.Draft.of_text("shown"), model="m")])
    mark_shown(talk.clips.filter(pk=first.pk))
    assert bring("talk.srt", to_srt(CUES))["drafts"]["clips_in_use"] == 1
    store_drafts(project, [Draft.of(second, draft.Draft.of_text("later"), model="m")])
    assert drafts(talk) == ["shown", *SAID[1:]]


def test_speech_in_no_clip_gets_one_and_a_change_of_speaker_cuts_one(talk, bring):
    talk.clips.order_by("start").last().delete()
    content = TWO_VOICES + to_webvtt(CUES[1:]).removeprefix("WEBVTT\n\n")
    counts = bring("talk.vtt", content)["drafts"]
    assert (counts["clips_added"], counts["clips_split"]) == (1, 1)
    assert bring("talk.vtt", content)["new_clips"] == 0
    assert drafts(talk) == ["The children walked", "Did they?", *SAID[1:]]
    speakers = talk.clips.order_by("name").values_list("speaker__name", flat=True)
    assert list(speakers) == ["Ana", "Bo", "Bo", "Bo"]
    assert all(len(load_samples(str(clip.audio))) > 16_000 for clip in talk.clips.all())


def test_a_clip_that_is_launched_meanwhile_is_not_cut(project, talk, bring, settings, tmp_path):
    (path := tmp_path / "talk.vtt").write_text(TWO_VOICES)
    importer = DraftImporter(project, read_timed(path), None)
    launched(project, list(talk.clips.all()))
    with pytest.raises(InputError, match="has just changed"):
        importer.store(None, lambda _: None)
    assert bring("talk.vtt", TWO_VOICES)["drafts"]["clips_of_several_speakers"] == 1
    assert drafts(talk) == ["The children walked Did they?", None, None]
    assert_sounds_fit(project, settings)


def test_it_finds_its_recordings_or_says_why_not(project, talk, bring, tmp_path):
    other = add_recording(project, upload("my call.opus"), Cutting.WHOLE)
    (path := tmp_path / "a.srt").write_text(to_srt(CUES))
    with pytest.raises(InputError, match="has not been cut"):
        DraftImporter(project, read_timed(path), other)
    run_jobs()
    assert "no recording has its name" in bring("third.srt", to_srt(CUES))
    assert "is it of another recording?" in bring("talk.en.srt", to_srt([Cue(60, 62, "late")]))
    ctm = "talk 1 1 1 one 1 lex S1\nmy_call 1 1 1 two 1 lex S1\n"
    assert "no recording is called 'lost'" in bring("all.ctm", ctm + "lost 1 1 1 three\n")
    assert not Draft.objects.exists()
    assert bring("all.ctm", ctm)["drafts"]["recordings"] == ["talk", "my call"]
    named = project.clips.exclude(draft=None).order_by("pk")
    assert list(named.values_list("draft__text", "speaker__name")) == [
        ("one", "S1"),
        ("two", "Speaker 1"),
    ]


def test_a_tables_rows_attach_to_their_stretches(project, talk, bring, settings):
    first = talk.clips.order_by("start")[0]
    table = (
        "clip,worker,text,recording,start,end\n"
        f"a,ana,un,talk.opus,{first.start:.2f},{first.end:.2f}\n"
        "b,ana,deux,talk,3.8,5.5\n"
        "c,ana,trois,lost,1,2\n"
    )
    summary = bring("answers.csv", table)
    assert (summary["clips_in_recordings"], summary["first_lacking"]) == (2, ["lost"])
    assert bring("answers.csv", table)["new_rows"] == 0
    clips = talk.clips.order_by("start").values_list("name", "consensus__text")
    assert list(clips) == [
        ("talk-0001", "un"),
        ("b", "deux"),
        ("talk-0002-01", None),  # what is left of the clip that it overlapped
        ("talk-0003", None),
    ]
    assert "is already 3.80 to 5.50 s of talk" in bring("x.csv", table.replace("5.5", "6"))
    assert "ends at 5500 s" in bring("x.csv", table.replace("5.5", "5500"))
    add_recording(project, upload("lost.opus"), Cutting.WHOLE)
    run_jobs()
    assert bring("answers.csv", table)["clips_overlapped"] == 1
    assert project.clips.get(name="c").recording.name == "lost"
    assert_sounds_fit(project, settings)
