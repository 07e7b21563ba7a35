"""A project with one of everything that an address of the API can name."""

from crowdscribe.apps.events import lifecycle
from crowdscribe.apps.experiments.plan import PRESETS
from crowdscribe.apps.hits.models import Marketplace, Report
from crowdscribe.apps.hits.recruiting.link_form import preset_link
from crowdscribe.apps.review import decisions
from crowdscribe.apps.review.pay import payouts
from testkit.site import answer, launched, member, run_jobs, text_clips, transcriber


def one_of_everything(project):
    clips = text_clips(project, 4)
    recording = project.recordings.create(name="talk", file_name="a.wav", cutting="whole")
    batch = launched(project, clips[:2], each=1)
    worker = transcriber(project, "transcriber")
    approved, rejected = answer(worker), answer(worker)
    run_jobs()
    project.clips.filter(pk=approved.clip_id).update(audio="")
    decisions.approve(approved.pk)
    decisions.reject(rejected.pk, "No.")
    rejected.refresh_from_db()
    decisions.appeal(rejected, "Yes.")
    Report.objects.create(assignment=rejected, problem="other")
    link = preset_link(project, Marketplace.PROLIFIC)
    link.save()
    event = project.events.create(name="Lecture", sound="none")
    rows = {
        "batch": batch,
        "clip": approved.clip,
        "event": event,
        "experiment": project.experiments.create(settings=PRESETS["standard"].plan.to_json()),
        "export": project.exports.create(terms={"format": "tsv"}),
        "import": project.imports.create(table_name="a.csv"),
        "invitation": project.invitations.create(role="transcriber"),
        "job": project.jobs.first(),
        "link": link,
        "member": project.memberships.get(user=member(project, "leaver")),
        "model": project.speech_models.create(name="base", language="es"),
        "payout": (payout := payouts.make_payout(project, "csv", None)),
        "payment": payout.payments.create(project=project, study="a"),
        "study": project.studies.create(link=link, places=1, minutes=1, reward_cents=14),
        "recording": recording,
        "speaker": project.speakers.create(name="Ana"),
        "stretch": project.hidden_stretches.create(
            recording=recording, start=0, end=1, tag="[name]", source="marked"
        ),
        "term": project.hidden_terms.create(text="Okonkwo", tag="[name]"),
        "transcriber": worker,
        "typist": lifecycle.join(event, worker),
    }
    ids = {f"{kind}_id": row.pk for kind, row in rows.items()}
    return ids | {"slug": project.slug, "table": "results"}
