"""The short cuts that large projects take, against reading every clip. The drafts are made up."""

from itertools import product
from random import Random

import pytest

from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.apps.exchange.imports.answer_rows import import_answers
from crowdscribe.apps.hits.batches.lifecycle import launch
from crowdscribe.apps.hits.models import Batch
from crowdscribe.apps.review.corrections import correct
from crowdscribe.apps.spending import sampling
from crowdscribe.apps.spending.audits import drafted
from crowdscribe.apps.spending.launch_form import BatchForm
from crowdscribe.apps.spending.quotes import Outlook
from crowdscribe.apps.spending.standings import tallies, totals
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.reviewing.doubts import Kind
from testkit.drafted_clips import drafted_clips, written
from testkit.site import run_jobs
from tests.site.spending.test_spending import DOUBTFUL, LAUNCH, POOR, SAID, SURE, TEXT, UNSURE


@pytest.fixture
def small_samples(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_READ_WHOLE", 10)
    monkeypatch.setattr(sampling, "CLIPS_A_STRATUM", 5)


def launch_as(kind, clips):
    batch = Batch(project=clips[0].project, kind=kind, answer_budget=3 * len(clips))
    launch(batch, [clip.pk for clip in clips])


def outlooks(project):
    terms = BatchForm(project, Kind.CORRECT, None).terms()
    return Outlook(terms, roughly=True), Outlook(terms)


def test_a_sample_of_like_clips_gives_the_curves_of_them_all(project, small_samples):
    """The one new draft is lost neither among the launched clips nor among the undrafted."""
    launched = [SURE] * 30 + [UNSURE] * 20 + [DOUBTFUL] * 12
    clips = drafted_clips(project, [*launched, *[None] * 21, POOR])
    launch_as(Kind.BLIND, clips[:30])
    launch_as(Kind.CORRECT, clips[30:50])
    launch_as(Kind.SETTLE, clips[50:62])
    rough, whole = outlooks(project)
    assert (len(rough.standings), len(whole.standings)) == (21, 84)
    assert rough.undrafted == whole.undrafted == 21
    for kind in Kind:
        ours, theirs = rough.curve(kind), whole.curve(kind)
        assert theirs.purchases
        for end in (0, -1):
            assert ours.points()[end] == pytest.approx(theirs.points()[end])


def test_a_new_clip_is_not_lost_among_those_that_an_import_answered(project, small_samples):
    clips = drafted_clips(project, [UNSURE] * 40)
    answers = [Answer(clip.name, who, SAID) for clip in clips[1:] for who in "abc"]
    import_answers(project, answers, {}, "answers.tsv")
    refresh().enqueue(project)
    run_jobs()
    rough, whole = (one.curve(Kind.BLIND) for one in outlooks(project))
    assert rough.cost == whole.cost == pytest.approx(3 * 0.05)


def test_a_sample_of_unlike_clips_comes_near(project, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_READ_WHOLE", 10)
    monkeypatch.setattr(sampling, "CLIPS_A_STRATUM", 60)
    # They get worse as the project goes on, so its first clips would be no guide.
    drafted_clips(project, [written(TEXT, lac=[0.9 - at / 200, "parc"]) for at in range(150)])
    rough, whole = (one.curve(Kind.CORRECT) for one in outlooks(project))
    assert len(rough.purchases) == 60 and rough.cost == pytest.approx(whole.cost)
    assert rough.wer_after() == pytest.approx(whole.wer_after(), rel=0.15)


def test_the_page_says_that_it_sampled_and_quotes_from_every_clip(
    project, requester, small_samples
):
    drafted_clips(project, [UNSURE] * 12)
    opened = requester.get(LAUNCH)
    assert "a sample of 5 clips" in opened.text and "Every clip: about $1.80" in opened.text
    form = BatchForm(project, Kind.BLIND, None)
    terms = {field.name: field.value() for field in form if field.value() is not None}
    quoted = requester.post(LAUNCH, terms).text
    assert "12 clips" in quoted and "a sample of" not in quoted


def test_the_databases_totals_are_the_sums_of_the_tallies(project):
    chance = Random(0)
    clips = drafted_clips(project, chance.choices([SURE, DOUBTFUL, POOR, written(""), None], k=40))
    answers = [Answer(clip.name, who, SAID) for clip in chance.sample(clips, 15) for who in "ab"]
    import_answers(project, answers, {}, "answers.tsv")
    refresh().enqueue(project)
    run_jobs()
    project.clips.filter(pk__in=[clip.pk for clip in chance.sample(clips, 8)]).update(gold=SAID)
    for clip in chance.sample(list(drafted(project)), 8):
        correct(clip, "nous avons vu le lac", project.owner)
    own = [one for one in tallies(drafted(project)).values() if one.draft_errors is not None]
    assert {(one.known, one.answers > 0) for one in own} == set(product([False, True], repeat=2))
    assert totals(drafted(project)) == pytest.approx(
        (
            len(own),
            sum(one.answers > 0 for one in own),
            8,
            sum(one.words for one in own),
            sum(one.errors for one in own),
            sum(one.draft_errors for one in own),
        )
    )
