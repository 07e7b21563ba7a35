"""Experiments, and the speech models that they start from and make."""

from datetime import datetime
from functools import partial
from typing import Any, Literal

from django.core.files.storage import default_storage
from django.http import FileResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from crowdscribe.apps.accounts.access import ProjectRequest
from crowdscribe.apps.api.access import READERS
from crowdscribe.apps.api.form_bodies import Body, body_for, checked, validated
from crowdscribe.apps.api.problems import InvalidFields
from crowdscribe.apps.api.shapes import JobOut, Page, Paging, a_file, page
from crowdscribe.apps.common.pages import download
from crowdscribe.apps.corpus.drafts.redrafting import put_to_work
from crowdscribe.apps.corpus.forms import ModelUploadForm
from crowdscribe.apps.corpus.models import StoredModel
from crowdscribe.apps.corpus.speech_models import archives, choice
from crowdscribe.apps.experiments import deletion, lifecycle
from crowdscribe.apps.experiments.forms import ONLY_FOR_SPHINX, ExperimentForm, ExperimentNameForm
from crowdscribe.apps.experiments.plan import PRESETS
from crowdscribe.apps.experiments.results import dashboard
from crowdscribe.apps.experiments.sealing import check_unsealed
from crowdscribe.apps.experiments.splits import TRAIN
from crowdscribe.apps.experiments.views import check_readable, finished_experiment
from crowdscribe.formats.tables.writer import spreadsheet_lines

router = Router(tags=["Experiments and models"])

TableName: Any = Literal[tuple(dashboard.TABLES)]
NewExperiment: Any = body_for(
    "NewExperiment",
    ExperimentForm,
    preset=(
        Literal[tuple(PRESETS)],
        "It sets the fields left out, and the engine: `neural` and `round` fine-tune the drafting "
        "model, and the others adapt Sphinx. Default: standard.",
    ),
    language=(str, "Only the clips in this language. Default: the project's."),
    recordings=(list[str], "By name. With none, all are used."),
    speakers=(list[str], "By name. With none, all are used."),
)
ExperimentName: Any = body_for("ExperimentName", ExperimentNameForm, required=["name"])


class ResultOut(Schema):
    system: str
    label: str
    wer: float = Field(description="On the test clips, in percent.")
    ser: float
    dev_wer: float
    recommended: bool = Field(description="It wins on dev, and beats the baseline on test.")
    figures: dict[str, Any] = Field(description="Intervals, paired tests, speakers, confusions.")
    model_ids: list[int] = Field(description="The speech models that it made.")

    @staticmethod
    def resolve_model_ids(result: Any) -> list[int]:
        return [model.pk for model in result.speech_models.all()]


class ExperimentOut(Schema):
    id: int
    name: str
    settings: dict[str, Any]
    job: JobOut | None
    created_at: datetime


class WholeExperiment(ExperimentOut):
    findings: dict[str, Any] | None = Field(
        description="The split, curves and rounds, once finished."
    )
    training: dict[str, Any] = Field(
        description="By system, fine-tuning's loss and dev WER so far."
    )
    results: list[ResultOut]


class ForecastOut(Schema):
    clips: int
    training_seconds: float = Field(description="Of audio, after `least_confidence`: an estimate.")
    cpu_seconds: float


class ModelOut(Schema):
    id: int
    name: str
    language: str
    adapted: bool
    neural: bool = Field(description="It drafts, and is not a Sphinx model.")
    at_work: bool = Field(description="It drafts, or as a Sphinx model scores answers.")
    ready: bool = Field(description="An uploaded one is, once it has been checked.")
    job: JobOut | None

    @staticmethod
    def resolve_ready(stored: StoredModel) -> bool:
        return stored.parts is not None


class AtWorkIn(Body):
    at_work: bool


def _form(request: ProjectRequest, body: Any) -> ExperimentForm:
    preset = PRESETS[body.preset or "standard"].plan
    if preset.is_neural and (given := body.model_fields_set.intersection(ONLY_FOR_SPHINX)):
        raise InvalidFields({name: ["Only a preset for Sphinx has this."] for name in given})
    return validated(partial(ExperimentForm, request.project, preset), body)


@router.post("/experiments/forecast", auth=READERS, response=ForecastOut)
def forecast_experiment(request: ProjectRequest, body: NewExperiment) -> Any:
    """How long it would take. Nothing is started."""
    form = _form(request, body)
    return {
        "clips": len(form.samples),
        "training_seconds": form.forecast.parts[TRAIN].seconds,
        "cpu_seconds": form.forecast.cpu_seconds,
    }


@router.post("/experiments", auth=READERS, response={202: ExperimentOut})
def start_experiment(request: ProjectRequest, body: NewExperiment) -> Any:
    form = _form(request, body)
    name = form.cleaned_data["name"]
    return Status(202, lifecycle.start(request.project, name, form.plan, request.user))


@router.get("/experiments", auth=READERS, response=Page[ExperimentOut])
def list_experiments(request: ProjectRequest, paging: Query[Paging]) -> Any:
    return page(request, paging, request.project.experiments.select_related("job").order_by("pk"))


@router.get("/experiments/{int:experiment_id}", auth=READERS, response=WholeExperiment)
def get_experiment(request: ProjectRequest, experiment_id: int) -> Any:
    experiment = get_object_or_404(request.project.experiments, pk=experiment_id)
    check_readable(request, experiment)
    return experiment


@router.patch("/experiments/{int:experiment_id}", auth=READERS, response=ExperimentOut)
def rename_experiment(request: ProjectRequest, experiment_id: int, body: ExperimentName) -> Any:
    experiment = get_object_or_404(request.project.experiments, pk=experiment_id)
    lifecycle.rename(experiment, validated(ExperimentNameForm, body).cleaned_data["name"])
    return experiment


@router.delete("/experiments/{int:experiment_id}", auth=READERS, response={204: None})
def delete_experiment(request: ProjectRequest, experiment_id: int) -> None:
    """With its results and models, even one at work. A running one is stopped."""
    experiment = get_object_or_404(request.project.experiments, pk=experiment_id)
    deletion.delete_experiment(experiment, request.user)


@router.post("/experiments/{int:experiment_id}/cancel", auth=READERS, response=ExperimentOut)
def cancel_experiment(request: ProjectRequest, experiment_id: int) -> Any:
    """Retrying its job takes it up again."""
    experiment = get_object_or_404(request.project.experiments, pk=experiment_id)
    lifecycle.cancel(experiment)
    return experiment


@router.post("/experiments/{int:experiment_id}/repeat", auth=READERS, response={202: ExperimentOut})
def repeat_experiment(request: ProjectRequest, experiment_id: int) -> Any:
    """On the very same clips and answers. Refused if some of that audio has been deleted."""
    return Status(202, lifecycle.repeat(finished_experiment(request, experiment_id), request.user))


@router.get(
    "/experiments/{int:experiment_id}/tables/{table}", auth=READERS, openapi_extra=a_file("CSV.")
)
def download_experiment_table(
    request: ProjectRequest, experiment_id: int, table: TableName
) -> HttpResponseBase:
    header, rows = dashboard.TABLES[table](finished_experiment(request, experiment_id))
    return download(spreadsheet_lines(header, map(list, rows), "excel"), f"{table}.csv")


@router.get(
    "/experiments/{int:experiment_id}/data", auth=READERS, openapi_extra=a_file("Gzipped JSON.")
)
def download_experiment_data(request: ProjectRequest, experiment_id: int) -> FileResponse:
    """The exact clips and answers that it used."""
    check_unsealed(experiment := finished_experiment(request, experiment_id))
    return FileResponse(default_storage.open(experiment.data))


@router.post("/models", auth=READERS, response={202: ModelOut})
def upload_model(request: ProjectRequest, language: Form[str], archive: File[UploadedFile]) -> Any:
    """A ZIP of a Sphinx acoustic model, a dictionary and perhaps a language model."""
    checked(ModelUploadForm(request.project, request.POST, request.FILES))
    return Status(202, archives.add_model(request.project, archive, language))


@router.get("/models", auth=READERS, response=Page[ModelOut])
def list_models(request: ProjectRequest, paging: Query[Paging]) -> Any:
    return page(request, paging, choice.models_of(request.project).select_related("job"))


@router.patch("/models/{int:model_id}", auth=READERS, response=ModelOut)
def put_model_to_work(request: ProjectRequest, model_id: int, body: AtWorkIn) -> Any:
    """For an adapted model. Unchecked clips are drafted again, or with Sphinx, answers scored."""
    stored = get_object_or_404(request.project.speech_models, pk=model_id, adapted=True)
    put_to_work(stored, body.at_work)
    stored.refresh_from_db()
    return stored


@router.get("/models/{int:model_id}/file", auth=READERS, openapi_extra=a_file("A ZIP.", "*/*"))
def download_model(request: ProjectRequest, model_id: int) -> FileResponse:
    stored = get_object_or_404(request.project.speech_models, pk=model_id, parts__isnull=False)
    return archives.model_download(stored)


@router.delete("/models/{int:model_id}", auth=READERS, response={204: None})
def remove_model(request: ProjectRequest, model_id: int) -> None:
    """For an uploaded model."""
    stored = get_object_or_404(request.project.speech_models, pk=model_id, adapted=False)
    archives.remove_model(stored)
