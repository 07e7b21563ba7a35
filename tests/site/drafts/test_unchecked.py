"""A draft as a transcript: on pages, in exports, and once people have answered."""

import zipfile
from io import BytesIO

import pytest
from django.urls import reverse

from crowdscribe.apps.consensus.figures import figures_of
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.corpus.gold import set_gold
from crowdscribe.apps.corpus.models import Draft
from crowdscribe.apps.erasure.recordings import delete_recording
from crowdscribe.apps.exchange.exports.exporter import Exporter
from crowdscribe.apps.exchange.exports.request import ExportRequest
from crowdscribe.apps.experiments.dataset import chosen_clips
from crowdscribe.apps.experiments.plan import PRESETS
from crowdscribe.apps.hits.models import Assignment
from crowdscribe.apps.hits.recruiting.transcribers import enrol, set_profile
from crowdscribe.apps.hits.work import assignments
from crowdscribe.apps.jobs.lifecycle import execute
from crowdscribe.apps.review import corrections, decisions
from crowdscribe.errors import InputError
from testkit.site import answer, launched, queued, rows_of, run_jobs, transcriber
from testkit.toy_engine import use_toy_engine

DRAFTED = "She did not buy twelve pears."


def exported(project, file_format, **terms):
    file = BytesIO()
    Exporter(project, ExportRequest(file_format, **terms)).write(file, lambda share: None)
    return file.getvalue()


def answered(project, clip, *texts):
    launched(project, [clip], each=len(texts))
    people = (transcriber(project, f"worker {number}") for number in range(len(texts)))
    return [answer(person, text, "en") for person, text in zip(people, texts, strict=True)]


@pytest.fixture
def clips(recording):
    return list(recording.clips.order_by("start"))


def test_a_draft_alone_can_be_read_and_corrected(recording, clips, project, requester):
    page = requester.get(reverse("read-recording", args=["talks", recording.pk])).text
    assert page.count(f'"{DRAFTED}", "basis": "machine"') == 3
    figures = figures_of(Consensus.objects.all())
    assert figures.unchecked == 3 and str(figures.expected_wer) in page
    assert 0.05 < figures.expected_wer < 0.2  # One word in six is a toss-up.
    requester.post(reverse("correct-clip", args=["talks", clips[0].pk]), {"text": "Mended."})
    listed = requester.get(reverse("clips", args=["talks"]), {"only": "unchecked"}).text
    assert clips[0].name not in listed and clips[1].name in listed
    corrections.undo_correction(clips[0], None)
    restored = Consensus.objects.get(clip=clips[0])
    assert restored.unchecked and (restored.readable, restored.length) == (DRAFTED, 6)


def test_an_empty_draft_of_a_clip_with_a_voice_is_not_trusted(
    machine, uploaded, requester, monkeypatch
):
    use_toy_engine(monkeypatch, lambda model, clip: "")
    page = requester.get(reverse("read-recording", args=["talks", uploaded().pk])).text
    assert page.count('"text": "", "basis": "machine"') == 3
    assert figures_of(Consensus.objects.all()).expected_wer > 0.9


def test_a_review_is_no_blind_answer_in_exports_or_experiments(clips, project):
    launched(project, clips[:1], each=1, kind="correct", questions=[])
    turn = assignments.claim(transcriber(project, "ana"))
    assignments.submit(turn, assignments.Response(" ".join(turn.shown().shown_words())))
    run_jobs()
    assert Consensus.objects.get(clip=clips[0]).used == 1
    assert rows_of(exported(project, "tsv", content="answers")) == []
    assert not chosen_clips(project, PRESETS["standard"].plan).exists()


def test_exports_mark_drafts_and_training_sets_leave_them_out(clips, project):
    with pytest.raises(InputError, match="every transcript is an unchecked draft"):
        exported(project, "nemo")
    assert not chosen_clips(project, PRESETS["standard"].plan).exists()
    set_gold(clips[0], "The gold.")
    run_jobs()
    rows = rows_of(exported(project, "tsv"))
    assert [(row["readable"], row["unchecked"]) for row in rows] == [
        ("The gold.", "no"),
        (DRAFTED, "yes"),
        (DRAFTED, "yes"),
    ]
    _, _, gold, mark, *drafts = exported(project, "txt").decode().splitlines()
    assert (gold, drafts) == ("The gold.", [DRAFTED] * 2)
    assert mark.startswith("[unchecked machine draft: 0:0")
    subtitles = exported(project, "vtt").decode()
    assert f"NOTE {mark[1:-1]}\n" in subtitles and "The gold." in subtitles
    for with_unchecked, count in [(False, 1), (True, 3)]:
        archive = zipfile.ZipFile(BytesIO(exported(project, "nemo", with_unchecked=with_unchecked)))
        assert sum(name.endswith(".wav") for name in archive.namelist()) == count
    machine = rows_of(exported(project, "tsv", content="machine"))[0]
    assert (machine["text"], machine["readable"]) == ("she did not buy twelve pears", DRAFTED)


def test_words_take_their_times_from_the_draft_with_no_sphinx_model(clips, project):
    project.clips.update(language="fr")
    lines = exported(project, "ctm").decode().splitlines()
    starts = [clips[0].start + word.start for word in clips[0].draft.whole().words]
    assert [float(line.split()[2]) for line in lines[:6]] == pytest.approx(starts, abs=0.001)


def test_a_consensus_does_not_wait_for_likelihoods_and_is_made_again_with_them(clips, project):
    answered(project, clips[0], "She did buy twelve pears", "she did buy twelve pears")
    while job := queued().exclude(queue="model").first():
        execute(job.pk)
    before = Consensus.objects.get(clip=clips[0])
    assert before.used == 2 and before.doubtful and not before.unchecked
    assert Draft.objects.get(clip=clips[0]).likelihoods == {}
    run_jobs()
    assert "she did buy twelve pears" in Draft.objects.get(clip=clips[0]).likelihoods
    assert Consensus.objects.get(clip=clips[0]).as_of > before.as_of
    assert project.jobs.filter(kind="reliability.measure_likelihoods").count() == 1


def test_a_disputed_negation_is_shown_and_can_be_found(clips, project, requester):
    answered(project, clips[0], "She did buy twelve pears", "she did buy twelve pears")
    run_jobs()
    listed = requester.get(reverse("clips", args=["talks"]), {"only": "doubtful"}).text
    assert clips[0].name in listed and clips[1].name not in listed
    page = requester.get(reverse("clip", args=["talks", clips[0].pk])).text
    assert '<th scope="row">Draft</th>' in page and "disagree on a negation" in page
    assert not corrections.correct(clips[0], DRAFTED, None).doubtful


def test_a_machine_that_people_find_wrong_is_trusted_less_where_nobody_checked(clips, project):
    before = Consensus.objects.get(clip=clips[2]).confidence
    answered(project, clips[0], *["the cat sat on a mat"] * 3)
    run_jobs()
    after = Consensus.objects.get(clip=clips[2])
    assert after.unchecked and after.confidence < before


def test_a_clip_stays_unchecked_until_its_hit_ends_and_is_so_again_if_all_is_rejected(
    clips, project
):
    launched(project, clips[:1], each=2)
    first = answer(transcriber(project, "ana"), "far from the draft in every word", "en")
    set_gold(clips[2], "This sets off a refresh.")
    run_jobs()
    assert Consensus.objects.get(clip=clips[0]).unchecked
    second = answer(transcriber(project, "ben"), DRAFTED, "en")
    run_jobs()
    assert Consensus.objects.get(clip=clips[0]).used == 2
    for one in (first, second):
        decisions.reject(one.pk, "No.")
    run_jobs()
    left = Consensus.objects.get(clip=clips[0])
    assert left.unchecked and left.readable == DRAFTED


def test_whoever_types_blind_is_not_shown_the_draft(recording, clips, project, requester, as_user):
    launched(project, clips, each=2)
    ana, owner = transcriber(project, "ana"), enrol(project, project.owner)
    set_profile(owner, "en", False)
    turn = assignments.claim(ana)
    typist = as_user(ana.user)
    assert "pears" not in typist.get(reverse("answer", args=["talks", turn.pk])).text
    for name, pk in [("clip", turn.clip_id), ("read-recording", recording.pk)]:
        assert typist.get(reverse(name, args=["talks", pk])).status_code == 403
    held = assignments.claim(owner).clip_id
    assert Assignment.objects.filter(transcriber=owner).count() == 1
    assert "pears" not in requester.get(reverse("clip", args=["talks", held])).text
    assert requester.get(reverse("clips", args=["talks"])).text.count("pears") == 2
    reader = requester.get(reverse("read-recording", args=["talks", recording.pk]))
    assert reader.text.count("pears") == 2


def test_deleting_a_recording_takes_its_drafts_and_likelihoods(recording, clips, project):
    answered(project, clips[0], "She did buy twelve pears")
    run_jobs()
    delete_recording(recording, None)
    run_jobs()
    assert not Draft.objects.exists() and not Consensus.objects.exists()
    left = [*project.jobs.values("arguments", "result"), *project.cached_results.values("value")]
    assert "pears" not in repr(left)
