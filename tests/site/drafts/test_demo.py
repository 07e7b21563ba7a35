from decimal import Decimal

import pytest

from crowdscribe.apps.corpus.clip_audio import store_samples
from crowdscribe.apps.corpus.drafts.store import store_drafts
from crowdscribe.apps.corpus.models import Draft
from crowdscribe.apps.demo import tasks
from crowdscribe.apps.demo.recordings import clip_rows
from crowdscribe.apps.spending.audits import latest_audit
from crowdscribe.apps.spending.gains import gains
from testkit.drafted_clips import written
from testkit.site import run_jobs
from testkit.toy_tuning import sound_of, use_toy_tuning


@pytest.mark.one_database
def test_the_drafted_demo_is_audited_and_buys_its_doubts(
    project, machine, monkeypatch, settings, tmp_path
):
    use_toy_tuning(monkeypatch, settings, tmp_path)
    monkeypatch.setattr(tasks, "BUDGET", Decimal("0.15"))
    project.synthetic = True
    project.save()
    drafts = []
    for number, row in enumerate(clip_rows()[:24]):
        sound = store_samples(project, sound_of(number))
        clip = project.clips.create(name=row["clip"], language="en", end=4, audio=sound)
        first, _, rest = row["text"].split(maxsplit=2)
        drafts.append(Draft.of(clip, written(f"{first} umber {rest}", 0.2, umber=[0.3, "amber"])))
    store_drafts(project, drafts[1:])
    run_jobs()
    assert not project.batches.exists()
    store_drafts(project, drafts[:1])
    run_jobs()
    assert 0.04 < latest_audit(project).estimate.wer < 0.2  # One word in about eleven is wrong.
    assert gains(project).wer < gains(project).draft_wer
    left_open = project.batches.filter(hits__places__gt=0).values_list("kind", flat=True)
    assert set(left_open) == {"settle", "correct"}
    assert project.experiments.get().findings["spent"] == float(gains(project).spent)
