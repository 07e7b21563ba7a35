"""A requester's pages for the token and the studies."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crowdscribe.apps.accounts.access import REQUESTERS, ProjectRequest, project_view
from crowdscribe.apps.common.pages import bound, paged, showing_refusal
from crowdscribe.apps.hits.models import Batch
from crowdscribe.apps.prolific import connection
from crowdscribe.apps.prolific.models import Account, Study
from crowdscribe.apps.prolific.studies import lifecycle
from crowdscribe.apps.prolific.studies.terms import StudyForm, Work
from crowdscribe.errors import InputError


@project_view(REQUESTERS)
def prolific(request: ProjectRequest) -> HttpResponse:
    project, form = request.project, connection.TokenForm(bound(request))
    if form.is_valid():
        try:
            connection.connect(project, by=request.user, **form.cleaned_data)
            messages.success(request, "Prolific accepts the token.")
            return redirect("prolific", project.slug)
        except InputError as refusal:
            form.add_error("token", str(refusal))
    account = Account.objects.filter(project=project).first()
    form.initial["remote_project"] = account.remote_project if account else ""
    connected = Account.token_of(project) is not None
    context = {
        "form": form,
        "connected": connected,
        "token_lost": account and not connected,
        "obstacle": connection.obstacle(project),
        "page": paged(request, project.studies.select_related("link").order_by("-pk")),
    }
    return render(request, "prolific/prolific.html", context)


@project_view(REQUESTERS)
@require_POST
def disconnect(request: ProjectRequest) -> HttpResponse:
    with showing_refusal(request):
        connection.disconnect(request.project, request.user)
    return redirect("prolific", request.project.slug)


@project_view(REQUESTERS)
def new_study(request: ProjectRequest, pk: int) -> HttpResponse:
    project = request.project
    batch = get_object_or_404(project.batches, pk=pk)
    if not connection.can_recruit(project):
        return redirect("prolific", project.slug)
    form = StudyForm(project, Work.left_in(batch) if request.POST else None, bound(request))
    if form.is_valid():
        try:
            return redirect(lifecycle.order(form, [batch], request.user))
        except InputError as refusal:
            form.add_error(None, str(refusal))
    return render(request, "prolific/new_study.html", {"study_form": form, "batch": batch})


class WordForm(forms.Form):
    agreed = forms.IntegerField(required=False)


@project_view(REQUESTERS)
def study(request: ProjectRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(request.project.studies, pk=pk)
    if (form := WordForm(bound(request))).is_valid():
        with showing_refusal(request):
            if "stop" in request.POST:
                lifecycle.stop(study, request.user)
            elif "again" in request.POST:
                lifecycle.make_again(study)
            else:
                lifecycle.publish(study, form.cleaned_data["agreed"] or 0, request.user)
        return redirect(study)
    batches = list(study.batches.order_by("pk"))
    context = {
        "study": study,
        "batches": batches,
        "pays_answers": any(batch.reward for batch in batches),
        "batch_paused": all(batch.state != Batch.State.OPEN for batch in batches),
        "busy": study.look_at is not None,
        "is_draft": study.state == Study.State.DRAFT and not study.stopping,
    }
    return render(request, "prolific/study.html", context)
