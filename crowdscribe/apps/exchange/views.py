from django.conf import settings
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crowdscribe.apps.accounts.access import READERS, REQUESTERS, ProjectRequest, project_view
from crowdscribe.apps.common.pages import bound, paged, showing_refusal
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.exchange import transfers
from crowdscribe.apps.exchange.exports.final_texts import BY_DRAFT, having_text
from crowdscribe.apps.exchange.exports.request import ExportRequest
from crowdscribe.apps.exchange.forms import ColumnsForm, ExportForm, ImportForm
from crowdscribe.apps.exchange.imports.drafts import remarks
from crowdscribe.apps.exchange.imports.later_decisions import described
from crowdscribe.formats.writers.catalogue import FORMATS, TABLES


@project_view(REQUESTERS)
def imports(request: ProjectRequest) -> HttpResponse:
    form = ImportForm(
        request.project, bound(request), request.FILES or None, initial=request.GET.dict()
    )
    if form.is_valid():
        with showing_refusal(request):
            given = form.cleaned_data
            upload = transfers.start_import(
                request.project, request.user, given, recording=given["recording"]
            )
            return redirect(upload)
    page = paged(request, request.project.imports.select_related("user").order_by("-pk"))
    context = {"form": form, "page": page, "max_bytes": settings.MAX_UPLOAD_BYTES}
    return render(request, "exchange/imports.html", context)


@project_view(REQUESTERS)
def preview(request: ProjectRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(request.project.imports, pk=pk)
    form = ColumnsForm(upload, bound(request))
    if form.is_valid():
        with showing_refusal(request):
            transfers.choose_columns(upload, form.chosen())
        return redirect(upload)
    not_applied = described((upload.summary or {}).get("first_not_applied", []))
    context = {
        "upload": upload,
        "summary": upload.summary,
        "form": form,
        "not_applied": not_applied,
        "remarks": remarks((upload.summary or {}).get("drafts", {})),
    }
    return render(request, "exchange/import.html", context)


@project_view(REQUESTERS)
@require_POST
def confirm(request: ProjectRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(request.project.imports, pk=pk)
    with showing_refusal(request):
        transfers.confirm_import(upload, request.user)
    return redirect(upload)


@project_view(REQUESTERS)
@require_POST
def discard(request: ProjectRequest, pk: int) -> HttpResponse:
    transfers.remove_import(get_object_or_404(request.project.imports, pk=pk))
    return redirect("import", request.project.slug)


@project_view(READERS)
def exports(request: ProjectRequest) -> HttpResponseBase:
    project = request.project
    form = ExportForm(project, bound(request), initial=request.GET.dict())
    if form.is_bound:
        with showing_refusal(request):
            wanted = form.request()
            if wanted.streams:
                return transfers.streamed_export(project, request.user, wanted)
            transfers.start_export(project, request.user, wanted)
            return redirect("export", project.slug)
    # By their index, which spares reading every consensus.
    unchecked = Consensus.objects.filter(checked=False, corrected=False).values("pk")
    made = list(project.exports.select_related("user").order_by("-pk"))
    context = {
        "form": form,
        "formats": [{"name": name, **about._asdict()} for name, about in FORMATS.items()],
        "tables": TABLES,
        "exports": made,
        "kept": transfers.KEPT_EXPORTS,
        "busy": any(export.state == "working" for export in made),
        "clips": (clips := (current := project.clips.filter(replaced=False)).count()),
        "untranscribed": clips - having_text(current, "consensus", 0).count(),
        "unchecked": current.filter(BY_DRAFT, pk__in=unchecked).count(),
    }
    return render(request, "exchange/exports.html", context)


@project_view(READERS)
def download(request: ProjectRequest, content: str, file_format: str) -> HttpResponseBase:
    with showing_refusal(request):
        recording = request.GET.get("recording", "").replace("\0", "")
        wanted = ExportRequest(file_format, content, recording)
        return transfers.streamed_export(request.project, request.user, wanted)
    return redirect("export", request.project.slug)


@project_view(READERS)
def exported_file(request: ProjectRequest, pk: int) -> HttpResponseBase:
    export = get_object_or_404(request.project.exports, pk=pk)
    with showing_refusal(request):
        return transfers.exported_file(export, request.user)
    return redirect("export", request.project.slug)


@project_view(READERS)
@require_POST
def remove_export(request: ProjectRequest, pk: int) -> HttpResponse:
    transfers.remove_export(get_object_or_404(request.project.exports, pk=pk))
    return redirect("export", request.project.slug)
