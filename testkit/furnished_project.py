"""A small project with a row in every table, made by the site's own rules."""

from decimal import Decimal

from django.utils import timezone

from crowdscribe.apps.accounts.membership import invite
from crowdscribe.apps.accounts.models import Role
from crowdscribe.apps.accounts.signing_in import FAILURES_OF_ADDRESS
from crowdscribe.apps.api.tokens import make_token
from crowdscribe.apps.consensus.models import FusionSettings
from crowdscribe.apps.corpus.drafts.choice import choose
from crowdscribe.apps.corpus.drafts.store import store_drafts
from crowdscribe.apps.corpus.excerpt import Excerpt
from crowdscribe.apps.corpus.gold import add_gold
from crowdscribe.apps.corpus.models import Cutting, Draft
from crowdscribe.apps.corpus.recordings import add_recording
from crowdscribe.apps.editor.tasks import ask_for_sound
from crowdscribe.apps.erasure.transcribers import anonymise
from crowdscribe.apps.events.tasks import finish_event
from crowdscribe.apps.exchange import transfers
from crowdscribe.apps.exchange.exports.request import ExportRequest
from crowdscribe.apps.exchange.imports.addresses import keep_addresses
from crowdscribe.apps.experiments import lifecycle
from crowdscribe.apps.experiments.plan import Plan, System
from crowdscribe.apps.hits.models import Report, WorkSettings
from crowdscribe.apps.hits.recruiting.transcribers import guest, set_profile, start_visit
from crowdscribe.apps.hits.work import assignments
from crowdscribe.apps.privacy import hiding
from crowdscribe.apps.privacy.models import PrivacySettings
from crowdscribe.apps.prolific.models import Account
from crowdscribe.apps.review import corrections, decisions
from crowdscribe.apps.review.pay.ledger import give_bonus
from crowdscribe.apps.review.pay.payouts import make_payout
from crowdscribe.formats import draft
from crowdscribe.formats.transcript_table import Transcript
from testkit.site import (
    SENTENCES,
    launched,
    member,
    response,
    run_jobs,
    transcriber,
    upload,
)

TEXTS = [row["text"] for row in SENTENCES]
MARKETPLACE_ID = "5f3e9c0a77d1b2c4e6f80912"


def furnish(project):
    """Ana has an account, and a recruit came by a link. Each has answered the three clips."""
    owner = project.owner
    WorkSettings.objects.create(project=project, glossary="Zoë: a name")
    FusionSettings.objects.create(project=project, method="weighted")
    member(project, "researcher", Role.RESEARCHER)
    invite(project, Role.TRANSCRIBER, owner)
    make_token(owner, "A script")
    FAILURES_OF_ADDRESS.spend("192.0.2.1")
    anonymise(gone := guest(project, "gone"), owner)
    gone.withdrawals.create(turn=10**6)
    add_recording(project, upload("talk.opus"), Cutting.PAUSES)
    run_jobs()
    clips = list(project.clips.order_by("name"))
    add_gold(project, [Transcript(clips[0].name, TEXTS[0], "Zoë")], "gold.tsv")
    keep_addresses(project, {f"audio/{clips[0].name}.wav": clips[0].name})
    Excerpt.of(clips[0]).playback()
    ask_for_sound(project.recordings.get())
    _buy_answers(project, clips)
    run_jobs()
    choose(project, "en", "off", owner)
    store_drafts(project, [Draft.of(clips[1], draft.Draft.of_text(TEXTS[1]), file_name="talk.srt")])
    corrections.correct(clips[1], TEXTS[1] + " ¡Olé!", owner)
    _hide_a_name(project)
    lifecycle.start(project, "Trial", Plan([System("rover", "global")]), owner)
    table = upload("later.csv", f"clip,worker,text\nx,{MARKETPLACE_ID},hello\n".encode())
    transfers.start_import(project, owner, {"table": table})
    transfers.start_export(project, owner, ExportRequest("tsv", "answers"))
    _hold_event(project)
    run_jobs()


def _buy_answers(project, clips):
    owner = project.owner
    launched(project, clips, each=2, reward=Decimal("0.125"))
    skipped = assignments.claim(transcriber(project, "skipper"))
    assignments.skip(skipped, Report(problem="other", note="It crackles."))
    visit = start_visit(
        project.public_links.create(name="Study", id_parameter="id"), MARKETPLACE_ID
    )
    set_profile(visit.transcriber, "es", experienced=True)
    ana = transcriber(project, "ana")
    by_ana, by_recruit = (
        [assignments.submit(assignments.claim(*who), response(text, "en")) for text in TEXTS]
        for who in ([ana], [visit.transcriber, visit])
    )
    decisions.reject(by_recruit[0].pk, "A word is missing.", owner)
    by_recruit[0].refresh_from_db()
    decisions.appeal(by_recruit[0], f"It is all there. Regards, {MARKETPLACE_ID}")
    decisions.reverse(by_recruit[0].pk, "", owner)
    for answer in [*by_recruit[1:], by_ana[0]]:
        decisions.approve(answer.pk, "", owner)
    give_bonus(visit.transcriber, Decimal("0.5"), f"Thanks, {MARKETPLACE_ID}", "thanks", owner)
    payout = make_payout(project, "csv", owner)
    # Rows that nothing is due for, and no token: a furnished site never calls Prolific.
    Account.objects.create(project=project)
    payout.payments.create(project=project, study="a", state="paid", look_at=None)
    link = project.public_links.create(name="Prolific", id_parameter="id", active=False)
    terms = {"places": 1, "minutes": 1, "reward_cents": 14}
    project.studies.create(link=link, state="ended", look_at=None, **terms)


def _hide_a_name(project):
    """Nobody says it, and the stretch is shown again, so the clips are as they were."""
    owner = project.owner
    WorkSettings.objects.filter(project=project).update(glossary="Zoë: a name\nOkonkwo")
    hiding.save_settings(PrivacySettings(project=project, wait_for_drafts=False), owner)
    hiding.add_terms(project, [("Okonkwo", "[name]")], owner)
    pause = hiding.hide_stretch(project.recordings.get(), 3.65, 3.7, "[hidden]", owner)
    hiding.show_again(pause, owner)
    run_jobs()


def _hold_event(project):
    now = timezone.now()
    event = project.events.create(name="Lecture", sound="none", started_at=now, ended_at=now)
    typist = event.typists.create(transcriber=guest(project, "guest"), name="guest", seconds=60)
    for number, word in enumerate(["good", "morning"]):
        typist.words.create(stream="a", number=number, time=number + 2, word=word)
        event.heard.create(start=number, end=number + 1, word=word)
        event.fixed.create(number=number, start=number, end=number + 1, word=word, typists=1)
    typist.corrections.create(number=0, time=9, start=0, end=0.5, heard="a", text="the")
    event.job = finish_event(event_id=event.pk).enqueue(project)
    event.save()
