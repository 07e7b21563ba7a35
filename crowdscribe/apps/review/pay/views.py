"""Pay, as the requester sees it and as each transcriber does."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from crowdscribe.apps.accounts.access import REQUESTERS, ProjectRequest, project_view
from crowdscribe.apps.accounts.currencies import smallest_sum
from crowdscribe.apps.common.pages import bound, paged, showing_refusal
from crowdscribe.apps.hits.batches.budget import committed
from crowdscribe.apps.hits.models import Marketplace, WorkSettings
from crowdscribe.apps.hits.recruiting.prolific import HOURLY_FLOORS
from crowdscribe.apps.hits.work.access import (
    WorkerRequest,
    earner_view,
    own_assignment,
    own_assignments,
    own_transcriber,
    own_visits,
    owns_whole_record,
)
from crowdscribe.apps.prolific.models import Account
from crowdscribe.apps.review import decisions
from crowdscribe.apps.review.forms import AppealForm, PaymentForm, PayoutForm
from crowdscribe.apps.review.models import BonusPayment, Entry, Payout
from crowdscribe.apps.review.pay import bonuses
from crowdscribe.apps.review.pay.balances import Balance, balance_of_visits, balances, withdrawn
from crowdscribe.apps.review.pay.payouts import (
    files_of,
    make_payout,
    payout_download,
    unknown_to_prolific,
)
from crowdscribe.errors import InputError


@project_view(REQUESTERS)
def pay(request: ProjectRequest) -> HttpResponse:
    project = request.project
    form = PayoutForm(bound(request))
    if form.is_valid():
        with showing_refusal(request):
            payout = make_payout(project, Payout.Form(form.cleaned_data["form"]), request.user)
            messages.success(request, f"{payout} is ready to download. Pay each sum once.")
        return redirect("pay", project.slug)
    everyone = balances(project)
    ranked = sorted(everyone, key=lambda pk: (-everyone[pk].owed, pk))
    page = paged(request, ranked)
    people = project.transcribers.in_bulk(list(page))
    owed = {pk for pk, own in everyone.items() if own.owed >= smallest_sum(project.currency)}
    if connected := Account.token_of(project) is not None:
        # A payout cannot be undone, and one as CSV cannot be paid through Prolific.
        theirs = project.transcribers.filter(marketplace=Marketplace.PROLIFIC)
        if owed.intersection(theirs.values_list("pk", flat=True)):
            form.initial["form"] = Payout.Form.PROLIFIC
    unpaid = project.bonus_payments.exclude(state=BonusPayment.State.PAID).select_related("payout")
    payments = list(unpaid.annotate(people=Count("lines")).order_by("pk"))
    context = {
        "payments": payments,
        "busy": any(payment.look_at for payment in payments),
        "connected": connected,
        "form": form,
        "total": sum(everyone.values(), Balance()),
        "fair_rate": HOURLY_FLOORS.get(project.currency, 0),
        "committed": committed(project),
        "cap": WorkSettings.of(project).budget_cap,
        "page": page,
        "rows": [(people[pk], everyone[pk]) for pk in page],
        "payouts": [(one, files_of(one)) for one in project.payouts.order_by("-pk")],
        "misnamed": [one for one in unknown_to_prolific(project) if one.pk in owed],
    }
    return render(request, "review/pay.html", context)


@project_view(REQUESTERS)
def download_payout(request: ProjectRequest, pk: int) -> HttpResponseBase:
    payout = get_object_or_404(request.project.payouts, pk=pk)
    return payout_download(payout, request.GET.get("study"), request.user)


@project_view(REQUESTERS)
@require_POST
def price_bonuses(request: ProjectRequest, pk: int) -> HttpResponse:
    payout = get_object_or_404(request.project.payouts, pk=pk)
    with showing_refusal(request):
        bonuses.prepare(payout, request.POST.get("study", ""))
    return redirect("pay", request.project.slug)


@project_view(REQUESTERS)
@require_POST
def bonus_payment(request: ProjectRequest, pk: int) -> HttpResponse:
    payment = get_object_or_404(request.project.bonus_payments, pk=pk)
    form = PaymentForm(request.POST)
    form.full_clean()
    with showing_refusal(request):
        if (word := form.cleaned_data.get("word")) == "cancel":
            bonuses.cancel(payment)
        elif word:
            bonuses.settle(payment, paid=word == "paid", by=request.user)
        else:
            agreed, checked = form.cleaned_data.get("agreed") or 0, form.cleaned_data["checked"]
            bonuses.confirm(payment, agreed, request.user, checked=checked)
    return redirect("pay", request.project.slug)


@earner_view
def earnings(request: WorkerRequest) -> HttpResponse:
    project, transcriber = request.project, own_transcriber(request)
    answers = own_assignments(request).filter(submitted_at__isnull=False)
    only_refused = request.GET.get("show") == "rejected"
    shown = answers.filter(status__in=["rejected", "declined"]) if only_refused else answers
    context: dict[str, object] = {
        "page": paged(request, shown.select_related("batch", "appeal").order_by("-submitted_at")),
        "only_refused": only_refused,
    }
    if transcriber is None:
        context["balance"] = Balance()
    elif not owns_whole_record(request):
        visits = own_visits(request)
        context["balance"] = balance_of_visits(project, visits)
        context["withdrawn"] = withdrawn(project.ledger.filter(visit__in=visits))
    else:
        context["withdrawn"] = withdrawn(transcriber.ledger.all())
        context["balance"] = balances(project, transcriber.pk)[transcriber.pk]
        context["transcriber"] = transcriber
        context["extras"] = transcriber.ledger.exclude(kind=Entry.Kind.REWARD).order_by("-pk")
    return render(request, "review/earnings.html", context)


@earner_view
@require_POST
def appeal(request: WorkerRequest, pk: int) -> HttpResponse:
    assignment, form = own_assignment(request, pk), AppealForm(request.POST)
    with showing_refusal(request):
        if not form.is_valid():
            raise InputError(str(form.errors["text"][0]))
        decisions.appeal(assignment, form.cleaned_data["text"])
        messages.success(request, _("Your appeal was sent. The reply will show here."))
    return redirect("earnings", request.project.slug)
