from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from crowdscribe import fuse
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.hits.counted_answers import as_answers, counted
from crowdscribe.apps.hits.models import Hit
from crowdscribe.apps.hits.work.assignments import claim, submit
from crowdscribe.apps.jobs.lifecycle import execute
from crowdscribe.apps.jobs.models import Job
from crowdscribe.fusion.settings import METHODS
from testkit.site import (
    SENTENCES,
    answer,
    launched,
    queued,
    response,
    run_jobs,
    spoken_clips,
    text_clips,
    transcriber,
)

TYPED = ["Le chat dort ici.", "le chat sort ici", "Le rat dort ici."]


@pytest.fixture
def crowd(project):
    return [transcriber(project, f"w{n}") for n in range(7)]


def test_a_hit_is_fused_when_it_finishes_and_not_before(project, crowd):
    launched(project, text_clips(project, 1))
    answer(crowd[0], TYPED[0])
    answer(crowd[1], TYPED[1])
    refresh().enqueue(project)
    run_jobs()
    assert not Consensus.objects.exists()
    answer(crowd[2], TYPED[2])
    execute(queued().get(queue="short").pk)
    assert Consensus.objects.values_list("text", "used").get() == ("le chat dort ici", 3)


def test_many_finished_hits_share_one_later_refresh(project, crowd):
    launched(project, text_clips(project, 5), each=1)
    for _ in range(5):
        answer(crowd[0])
        execute(queued().get(queue="short").pk)
    assert Job.objects.get(kind="reliability.refresh").due_at > timezone.now()


def test_every_score_is_there_with_audio_and_an_answer_that_fits_scores_higher(
    project, crowd, requester
):
    clip = spoken_clips(project)[0]
    launched(project, [clip])
    said = SENTENCES[0]["text"]
    for worker, text in zip(crowd, [said, said, "purple monkeys dishwasher"], strict=False):
        answer(worker, text, "en")
    run_jobs()
    good, _, bad = Consensus.objects.get().whole().scores
    assert good.own._replace(approval_rate=1) == pytest.approx((1, 1, 1, 1, 1, 1), abs=0.2)
    assert good.own.approval_rate is None
    assert bad.own.alignment < good.own.alignment
    assert bad.reliability < good.reliability
    assert "dishwasher" in requester.get(reverse("clip", args=["talks", clip.pk])).text


def test_the_marked_language_becomes_the_clips_and_without_a_model_audio_fit_is_missing(
    project, crowd
):
    launched(project, spoken_clips(project)[:1], each=2)
    answer(crowd[0], "tengo 2 gatos", "es")
    answer(crowd[1], "tengo dos gatos", "es")
    run_jobs()
    stored = Consensus.objects.get()
    assert (stored.clip.language, stored.text) == ("es", "tengo dos gatos")
    assert [scores.own.alignment for scores in stored.whole().scores] == [None, None]


@pytest.mark.parametrize("method", METHODS)
def test_the_projects_settings_give_what_the_library_gives(project, crowd, requester, method):
    launched(project, text_clips(project, 2))
    for worker, text in zip(crowd, TYPED, strict=False):
        answer(worker, text)
        answer(worker, text + " encore")
    form = {"name": "Talks", "language": "fr", "method": method, "alpha": 0.1, "beta": 0.9}
    requester.post(reverse("settings", args=["talks"]), form)
    run_jobs()
    refresh().enqueue(project)
    run_jobs()
    answers = list(as_answers(counted(project)))
    expected = fuse(answers, method=method, language="fr", alpha=0.1, beta=0.9)
    for stored in Consensus.objects.all():
        assert (stored.method, stored.text) == (method, expected[stored.clip.name].text)
        assert stored.confidence == pytest.approx(expected[stored.clip.name].confidence, abs=1e-3)


def test_a_refresh_that_read_earlier_leaves_a_newer_consensus_alone(project, crowd):
    launched(project, text_clips(project, 1), each=1)
    answer(crowd[0])
    run_jobs()
    Consensus.objects.update(text="newer", as_of=timezone.now() + timedelta(minutes=1))
    refresh().enqueue(project)
    run_jobs()
    assert Consensus.objects.get().text == "newer"


def test_further_answers_go_to_the_disputed_clips_within_the_budget(project, crowd, requester):
    clips = text_clips(project, 10)
    batch = launched(project, clips, each=2, max_assignments_per_hit=4, answer_budget=25)
    disputed = {clip.pk for clip in clips[2:5]}
    for _ in range(4):
        for worker in crowd:
            while held := claim(worker):
                odd = (
                    f"{worker.name}a {worker.name}b {worker.name}c"
                    if held.clip_id in disputed
                    else ""
                )
                submit(held, response(f"un deux trois {odd} quatre"))
                run_jobs()
    answered = dict(Hit.objects.values_list("clip", "answered"))
    assert all(answered[clip] > 2 for clip in disputed)
    # The first to finish may get one before any dispute is known; those after the disputes do not.
    assert [answered[clip.pk] for clip in clips[5:]] == [2] * 5
    assert max(answered.values()) <= 4
    assert sum(answered.values()) <= 25
    page = requester.get(batch.get_absolute_url())
    assert f"{40 - sum(answered.values())} answers fewer" in page.text
    assert 0 < page.context["expected_wer"] < 1


def test_pages_mark_the_doubtful_words_only(project, crowd, requester):
    launched(project, text_clips(project, 1))
    for worker, word in zip(crowd, ["pomme", "paume", "somme"], strict=False):
        answer(worker, f"voici une {word} rouge")
    run_jobs()
    [(_, words)] = requester.get(reverse("clips", args=["talks"])).context["rows"]
    assert [word.doubtful for word in words] == [False, False, True, False]
