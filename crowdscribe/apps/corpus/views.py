"""Recordings, gold and the audio of clips."""

from django.conf import settings
from django.contrib import messages
from django.db.models import Count, Q, Sum
from django.db.models.expressions import F
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import Truncator
from django.views.decorators.http import require_POST

from crowdscribe.apps.accounts.access import READERS, REQUESTERS, ProjectRequest, project_view
from crowdscribe.apps.common.pages import bound, paged, showing_refusal
from crowdscribe.apps.corpus.audio_response import (
    audio_response,
    check_audible,
    sound_response,
    waveform_response,
)
from crowdscribe.apps.corpus.drafts.choice import drafter_for
from crowdscribe.apps.corpus.drafts.tasks import latest_drafting_of_imported, start_drafting
from crowdscribe.apps.corpus.excerpt import Excerpt
from crowdscribe.apps.corpus.forms import CuttingForm, GoldTableForm, RecordingNameForm
from crowdscribe.apps.corpus.gold import add_gold
from crowdscribe.apps.corpus.models import Cutting
from crowdscribe.apps.corpus.recordings import add_recording, rename_recording
from crowdscribe.apps.corpus.uploads import as_local_file
from crowdscribe.errors import InputError
from crowdscribe.formats.transcript_table import read_transcripts
from crowdscribe.text.plurals import quantity


@project_view(READERS)
def recordings(request: ProjectRequest) -> HttpResponse:
    rows = request.project.recordings.select_related("job", "machine_job").annotate(
        clip_count=Count("clips", filter=(current := Q(clips__replaced=False))),
        drafted=Count("clips__draft", filter=current),
        speaker_total=Count("clips__speaker", filter=current, distinct=True),
        speech=Sum(F("clips__end") - F("clips__start"), filter=current),
    )
    # Only this page's are counted: the database would first count the clips of them all.
    page = paged(request, request.project.recordings.order_by("-pk"))
    page.object_list = rows.filter(pk__in=[row.pk for row in page]).order_by("-pk")
    imported = request.project.clips.filter(recording=None).aggregate(
        clips=Count("pk"), audible=Count("pk", filter=~Q(audio="")), drafted=Count("draft")
    )
    drafting = latest_drafting_of_imported(request.project)
    jobs = [drafting, *(job for row in page for job in (row.job, row.machine_job))]
    context = {
        "page": page,
        "busy": any(job and job.unfinished for job in jobs),
        "drafter": drafter_for(request.project, request.project.language),
        "form": CuttingForm(),
        "max_bytes": settings.MAX_UPLOAD_BYTES,
        "gold_form": GoldTableForm(),
        "imported": imported,
        "drafting_imported": drafting,
    }
    return render(request, "corpus/recordings.html", context)


@project_view(REQUESTERS)
@require_POST
def upload(request: ProjectRequest) -> HttpResponse:
    form = CuttingForm(request.POST)
    files = request.FILES.getlist("files")
    problems = []
    if files and form.is_valid():
        cutting = Cutting(form.cleaned_data["cutting"])
        count = form.cleaned_data["speakers"] if cutting == Cutting.SPEAKERS else None
        for file in files:
            try:
                add_recording(request.project, file, cutting, count)
            except InputError as error:
                problems.append(str(error))
    elif "speakers" in form.errors:
        problems.append(f"The number of speakers: {form.errors['speakers'][0]}")
    else:
        problems.append("Choose at least one file, and how to make its clips.")
    if request.get_preferred_type(["text/html", "application/json"]) == "application/json":
        return JsonResponse({"problems": problems})
    for problem in problems:
        messages.error(request, problem)
    return redirect("recordings", request.project.slug)


@project_view(REQUESTERS)
def rename(request: ProjectRequest, pk: int) -> HttpResponse:
    recording = get_object_or_404(request.project.recordings, pk=pk)
    form = RecordingNameForm(bound(request), initial={"name": recording.name})
    back = reverse("recordings", args=[request.project.slug])
    if form.is_valid():
        try:
            rename_recording(recording, form.cleaned_data["name"], request.user)
            return redirect(back)
        except InputError as error:
            form.add_error("name", str(error))
    return render(request, "rename.html", {"form": form, "name": recording.name, "back": back})


@project_view(READERS)
@require_POST
def transcribe(request: ProjectRequest, pk: int) -> HttpResponse:
    with showing_refusal(request):
        recording = get_object_or_404(request.project.recordings, pk=pk)
        start_drafting(request.project, recording, asked=True)
    return redirect("recordings", request.project.slug)


@project_view(READERS)
@require_POST
def draft_imported(request: ProjectRequest) -> HttpResponse:
    with showing_refusal(request):
        start_drafting(request.project, None, asked=True)
    return redirect("recordings", request.project.slug)


@project_view(REQUESTERS)
@require_POST
def upload_gold(request: ProjectRequest) -> HttpResponse:
    form = GoldTableForm(request.POST, request.FILES)
    with showing_refusal(request):
        if not form.is_valid():
            raise InputError(str(form.errors["table"][0]))
        table = form.cleaned_data["table"]
        with as_local_file(table) as path:
            transcripts = read_transcripts(path, table.name, request.project.language)
        unknown = add_gold(request.project, transcripts, table.name)
        matched = len(transcripts) - len(unknown)
        clips = quantity(len(transcripts), "clip")
        messages.success(request, f"Gold was set for {matched:,} of its {clips}.")
        if unknown:
            names = Truncator(", ".join(unknown)).chars(200)
            messages.warning(request, f"The project has no clip called: {names}")
    return redirect("recordings", request.project.slug)


@project_view(READERS)
def clip_audio(request: ProjectRequest, pk: int) -> HttpResponse:
    return audio_response(request, get_object_or_404(request.project.clips, pk=pk))


@project_view(READERS)
def excerpt_audio(request: ProjectRequest, pk: int) -> HttpResponse:
    return sound_response(request, _excerpt(request, pk).playback())


@project_view(READERS)
def excerpt_waveform(request: ProjectRequest, pk: int) -> HttpResponse:
    return waveform_response(_excerpt(request, pk).waveform())


def _excerpt(request: ProjectRequest, pk: int) -> Excerpt:
    check_audible(request, clip := get_object_or_404(request.project.clips, pk=pk))
    return Excerpt.of(clip)
