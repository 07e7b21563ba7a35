import os
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.db.models import Prefetch
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crowdscribe.apps.accounts.access import READERS, ProjectRequest, project_view
from crowdscribe.apps.accounts.models import Role
from crowdscribe.apps.common.pages import bound, download, paged, showing_refusal
from crowdscribe.apps.corpus.drafts.choice import base_to_tune
from crowdscribe.apps.experiments import lifecycle
from crowdscribe.apps.experiments.deletion import delete_experiment
from crowdscribe.apps.experiments.fine_tuning.costs import MOST_CORES
from crowdscribe.apps.experiments.forms import ExperimentForm, ExperimentNameForm
from crowdscribe.apps.experiments.models import Experiment, Result
from crowdscribe.apps.experiments.plan import METHODS, PRESETS
from crowdscribe.apps.experiments.results import dashboard
from crowdscribe.apps.experiments.sealing import SEALED, is_sealed
from crowdscribe.formats.tables.writer import spreadsheet_lines

CLIPS_PER_PAGE = 20


@project_view(READERS)
def experiment_list(request: ProjectRequest) -> HttpResponse:
    results = Prefetch("results", Result.objects.defer("hypotheses"))
    rows = request.project.experiments.select_related("job").prefetch_related(results)
    page = paged(request, rows.order_by("-pk"))
    finished = [experiment for experiment in page if experiment.findings]
    chosen = request.GET.getlist("compare")
    compared = [each for each in finished if str(each.pk) in chosen] if chosen else finished[:4]
    by_system = [{(one.plan.is_neural, r.system): r for r in one.results.all()} for one in compared]
    labels = {system: result.label for own in by_system for system, result in own.items()}
    context = {
        "page": page,
        "busy": any(experiment.job and experiment.job.unfinished for experiment in page),
        "can_compare": len(finished) > 1,
        "compared": compared,
        "references": [lifecycle.reference_used(experiment) for experiment in compared],
        "grid": [(label, [own.get(key) for own in by_system]) for key, label in labels.items()],
    }
    return render(request, "experiments/experiments.html", context)


@project_view(READERS)
def new_experiment(request: ProjectRequest) -> HttpResponse:
    base = base_to_tune(request.project, request.project.language)
    preset = request.GET.get("preset", "neural" if base else "standard")
    if preset not in PRESETS:
        raise Http404
    plan, language = PRESETS[preset].plan, request.project.language
    if (like := request.GET.get("like", "")).isdecimal():
        plan = get_object_or_404(request.project.experiments, pk=like[:18]).plan
        language, preset = plan.language, ""
    form = ExperimentForm(request.project, plan, bound(request))
    form.initial["language"] = language
    context: dict[str, Any] = {
        "form": form,
        "presets": PRESETS,
        "preset": preset,
        "methods": METHODS.values(),
    }
    context["base"] = base
    if form.is_valid():
        if "start" in request.POST:
            name = form.cleaned_data["name"]
            return redirect(lifecycle.start(request.project, name, form.plan, request.user))
        cores = os.cpu_count() or 1
        cores = min(cores, MOST_CORES) if form.is_neural else cores
        context["forecast"] = {
            "cores": cores,
            "seconds": form.forecast.cpu_seconds / cores,
            "parts": [(part, *amount) for part, amount in form.forecast.parts.items()],
        }
    return render(request, "experiments/new_experiment.html", context)


@project_view(READERS)
def experiment(request: ProjectRequest, pk: int) -> HttpResponse:
    experiment = get_object_or_404(request.project.experiments.select_related("job"), pk=pk)
    if is_sealed(experiment):
        messages.warning(request, SEALED)
        if request.role != Role.REQUESTER:
            return redirect("experiments", request.project.slug)
    context = {"experiment": experiment, "findings": experiment.findings, "plan": experiment.plan}
    context["training"] = dashboard.training(experiment, request.GET.get("training"))
    if experiment.findings:
        context |= dashboard.summary(experiment, request.GET.get("system"))
        context["tables"] = list(dashboard.TABLES)
        context["tuned_by"] = "Consensus WER" if experiment.plan.tuning == "gold" else "Dev WER"
    return render(request, "experiments/experiment.html", context)


@project_view(READERS)
def test_clips(request: ProjectRequest, pk: int, system: str) -> HttpResponse:
    result = get_object_or_404(finished_experiment(request, pk).results, system=system)
    page = paged(request, dashboard.differences(result), CLIPS_PER_PAGE)
    return render(request, "experiments/test_clips.html", {"result": result, "page": page})


@project_view(READERS)
def download_table(request: ProjectRequest, pk: int, name: str) -> HttpResponseBase:
    if name not in dashboard.TABLES:
        raise Http404
    header, rows = dashboard.TABLES[name](finished_experiment(request, pk))
    return download(spreadsheet_lines(header, rows, "excel"), f"experiment-{pk}-{name}.csv")


@project_view(READERS)
def download_data(request: ProjectRequest, pk: int) -> HttpResponseBase:
    if is_sealed(experiment := finished_experiment(request, pk)):
        return redirect(experiment)  # Its page says why.
    file = default_storage.open(experiment.data)
    return FileResponse(file, as_attachment=True, filename=f"experiment-{pk}-data.json.gz")


@project_view(READERS)
@require_POST
def cancel(request: ProjectRequest, pk: int) -> HttpResponse:
    experiment = get_object_or_404(request.project.experiments, pk=pk)
    lifecycle.cancel(experiment)
    return redirect(experiment)


@project_view(READERS)
@require_POST
def repeat(request: ProjectRequest, pk: int) -> HttpResponse:
    experiment = finished_experiment(request, pk)
    with showing_refusal(request):
        experiment = lifecycle.repeat(experiment, request.user)
    return redirect(experiment)


@project_view(READERS)
def rename(request: ProjectRequest, pk: int) -> HttpResponse:
    experiment = get_object_or_404(request.project.experiments, pk=pk)
    form = ExperimentNameForm(bound(request), initial={"name": experiment.name})
    if form.is_valid():
        lifecycle.rename(experiment, form.cleaned_data["name"])
        return redirect(experiment)
    context = {"form": form, "name": experiment.name, "back": experiment.get_absolute_url()}
    return render(request, "rename.html", context)


@project_view(READERS)
def delete(request: ProjectRequest, pk: int) -> HttpResponse:
    experiment = get_object_or_404(request.project.experiments, pk=pk)
    if request.method == "POST":
        delete_experiment(experiment, request.user)
        messages.success(request, f"{experiment} was deleted.")
        return redirect("experiments", request.project.slug)
    models = request.project.speech_models.filter(results__experiment=experiment)
    return render(request, "experiments/delete.html", {"experiment": experiment, "models": models})


def finished_experiment(request: ProjectRequest, pk: int) -> Experiment:
    experiment = get_object_or_404(request.project.experiments, pk=pk, findings__isnull=False)
    check_readable(request, experiment)
    return experiment


def check_readable(request: ProjectRequest, experiment: Experiment) -> None:
    if request.role != Role.REQUESTER and is_sealed(experiment):
        raise PermissionDenied(SEALED)
