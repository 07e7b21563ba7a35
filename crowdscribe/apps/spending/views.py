"""The launch page, and the page of what was spent and gained."""

from typing import Any

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render

from crowdscribe.apps.accounts.access import READERS, REQUESTERS, ProjectRequest, project_view
from crowdscribe.apps.accounts.models import Role
from crowdscribe.apps.common.pages import bound
from crowdscribe.apps.hits.models import KINDS, Batch, Marketplace
from crowdscribe.apps.prolific.connection import can_recruit
from crowdscribe.apps.prolific.studies.lifecycle import order
from crowdscribe.apps.prolific.studies.terms import StudyForm, Work
from crowdscribe.apps.spending.audits import AuditForm, drafted, latest_audit, start_audit
from crowdscribe.apps.spending.gains import gains
from crowdscribe.apps.spending.launch_form import BatchForm
from crowdscribe.apps.spending.parts import Part
from crowdscribe.apps.spending.quotes import Outlook, Quote
from crowdscribe.errors import InputError
from crowdscribe.fusion.reviewing.doubts import Kind

COST_CHANGED = "The cost has changed since it was shown. Check it again."


@project_view(REQUESTERS)
def new_batch(request: ProjectRequest) -> HttpResponse:
    project, asked = request.project, request.POST.get("kind") or request.GET.get("kind", "")
    kind = Kind(asked) if asked in KINDS else Kind.BLIND
    form = BatchForm(project, kind, bound(request), Part.asked_for(project, request.GET))
    form.recruiting = "recruit" in request.POST
    outlook = None
    if form.is_valid() or (form.has_clips and drafted(project).exists()):  # to quote, or to plot
        outlook = Outlook(form.terms(), roughly=not form.is_valid())
    quote = outlook.quote() if outlook and form.is_valid() else None
    study_form = _study_form(request, quote) if can_recruit(project) else None
    refusal = ""  # It is shown beside the button, far down the page.
    if quote and "agreed" in request.POST:
        try:
            if request.POST["agreed"] != quote.terms:
                raise InputError(COST_CHANGED)
            return _launch(request, quote, study_form)
        except InputError as error:
            refusal = str(error)
    audience = form.instance.audience
    links = project.public_links.filter(active=True).order_by("pk")
    links = links.none() if audience == Batch.Audience.MEMBERS else links
    typists = project.memberships.exclude(role=Role.RESEARCHER)
    context = {
        "form": form,
        "study_form": study_form,
        "recruiting": study_form and "recruit" in request.POST,
        "kind": kind,
        "quote": quote,
        "refusal": refusal,
        "has_clips": form.has_clips,
        "typists": 0 if audience == Batch.Audience.VISITORS else typists.count(),
        "needed": max((one.batch.most_per_hit for one in quote.orders), default=0) if quote else 0,
        "held_back": project.clips.filter(awaits_hiding=True, replaced=False).count(),
        "links": links,
        "without_screen_out": links.filter(marketplace=Marketplace.PROLIFIC, screen_out_code=""),
    }
    if outlook and outlook.has_drafts:
        context |= _plot(outlook, quote)
    return render(request, "spending/new_batch.html", context)


def _study_form(request: ProjectRequest, quote: Quote | None) -> StudyForm:
    if "recruit" not in request.POST:
        return StudyForm(request.project, None, None, "study")
    work = None
    if quote:
        work = Work(quote.clips, quote.seconds, quote.most_answers, quote.people_needed)
    return StudyForm(request.project, work, request.POST, "study")


@transaction.atomic
def _launch(request: ProjectRequest, quote: Quote, study_form: StudyForm | None) -> HttpResponse:
    recruiting = "recruit" in request.POST
    if recruiting and not (study_form and study_form.is_valid()):
        raise InputError("The study cannot be made on these terms, so nothing was launched.")
    batches = quote.launch(request.user)
    if study_form and recruiting:
        return redirect(order(study_form, batches, request.user))
    return redirect("batches", request.project.slug) if batches[1:] else redirect(batches[0])


def _plot(outlook: Outlook, quote: Quote | None) -> dict[str, Any]:
    kinds = [
        {
            "kind": kind,
            "title": KINDS[kind],
            "reward": outlook.terms.reward(kind),
            "points": (curve := outlook.curve(kind)).points(),
            "cost": outlook.terms.cost_of(curve),
            "wer": curve.wer_after(curve.purchases),
            "helps": curve.helps,
        }
        for kind in Kind
    ]
    own = outlook.curve(Kind(outlook.terms.batch.kind))
    return {
        "outlook": outlook,
        "kinds": kinds,
        "wer_now": own.wer_after(),
        "helps": own.helps,
        "any_helps": any(one["helps"] for one in kinds),
        "chosen": (float(quote.most_cost), quote.wer_after) if quote else None,
    }


@project_view(READERS)
def spending(request: ProjectRequest) -> HttpResponse:
    return _spending_page(request, AuditForm(request.project, None))


@project_view(REQUESTERS)
def new_audit(request: ProjectRequest) -> HttpResponse:
    form = AuditForm(request.project, bound(request))
    if form.is_valid():
        try:
            if request.POST.get("agreed") != form.quote().terms:
                return _spending_page(request, form, COST_CHANGED)
            start_audit(form.quote(), request.user)
            return redirect("spending", request.project.slug)
        except InputError as error:
            return _spending_page(request, form, str(error))
    return _spending_page(request, form)


def _spending_page(request: ProjectRequest, form: AuditForm, refusal: str = "") -> HttpResponse:
    project = request.project
    found = gains(project)
    bars = [("The drafts", found.draft_wer), ("The transcripts now", found.wer)]
    context = {
        "gains": found,
        "bars": [(label, 100 * wer) for label, wer in bars if wer is not None],
        "audit": latest_audit(project),
        "form": form,
        "quote": form.quote(),
        "refusal": refusal,
    }
    return render(request, "spending/spending.html", context)
