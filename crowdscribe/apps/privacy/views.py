"""A requester's pages. No other page reads what was hidden."""

from django.contrib import messages
from django.db.models import Count, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crowdscribe.apps.accounts.access import REQUESTERS, ProjectRequest, project_view
from crowdscribe.apps.common.pages import bound, paged, showing_refusal
from crowdscribe.apps.corpus.audio_response import sound_response
from crowdscribe.apps.privacy import hiding, labels, revealing, suggesting
from crowdscribe.apps.privacy.forms import RecordingForm, SettingsForm, StretchForm, TermsForm
from crowdscribe.apps.privacy.models import PrivacySettings
from crowdscribe.errors import InputError
from crowdscribe.text.plurals import quantity

STRETCHES_PER_PAGE = 20
MOST_SUGGESTIONS = 500  # A form may send only so many fields.


@project_view(REQUESTERS)
def privacy(request: ProjectRequest) -> HttpResponse:
    project, form = request.project, TermsForm(bound(request))
    if form.is_valid():
        try:
            hiding.add_terms(project, form.given(), request.user)
            return redirect("privacy", project.slug)
        except InputError as error:
            form.add_error("terms", str(error))
    settings = PrivacySettings.of(project)
    stretches = project.hidden_stretches.filter(shown=False).select_related("recording", "term")
    page = paged(request, stretches.order_by("-pk"), STRETCHES_PER_PAGE)
    clips = [revealing.clip_of(stretch) for stretch in page]
    found = Count("stretches", filter=Q(stretches__shown=False))
    coded = project.originals.filter(column=labels.FILE).select_related("recording")
    context = {
        "form": form,
        "job": settings.job,
        "held_back": project.clips.filter(awaits_hiding=True, replaced=False).count(),
        "terms": project.hidden_terms.annotate(found=found).order_by("tag", "text"),
        "page": page,
        "rows": [(s, c, revealing.drafted_in(s, c)) for s, c in zip(page, clips, strict=True)],
        "settings_form": SettingsForm(instance=settings),
        "stretch_form": StretchForm(project, None, auto_id="stretch_%s"),
        "project_was": project.originals.filter(column=labels.PROJECT).first(),
        "coded": coded.order_by("recording"),
    }
    return render(request, "privacy/privacy.html", context)


@project_view(REQUESTERS)
def suggestions(request: ProjectRequest) -> HttpResponse:
    project = request.project
    if request.method == "POST":
        with showing_refusal(request):
            ticked = (one.partition(" ") for one in request.POST.getlist("hide"))
            terms = hiding.add_terms(
                project, [(text, tag) for tag, _, text in ticked], request.user
            )
            messages.success(request, f"Hiding {quantity(len(terms), 'suggestion')}.")
            return redirect("privacy", project.slug)
        return redirect(request.get_full_path())
    if not (form := RecordingForm(project, request.GET)).is_valid():
        raise Http404
    drafts = suggesting.drafts_of(project, form.cleaned_data["recording"])
    page = paged(request, drafts, suggesting.DRAFTS_AT_ONCE)
    found = suggesting.suggested_by(list(page))
    context = {
        "form": form,
        "page": page,
        "suggested": found[:MOST_SUGGESTIONS],
        "more": len(found[MOST_SUGGESTIONS:]),
    }
    return render(request, "privacy/suggestions.html", context)


@project_view(REQUESTERS)
@require_POST
def save_settings(request: ProjectRequest) -> HttpResponse:
    form = SettingsForm(request.POST, instance=PrivacySettings.of(request.project))
    hiding.save_settings(form.save(commit=False), request.user)
    messages.success(request, "Saved.")
    return redirect("privacy", request.project.slug)


@project_view(REQUESTERS)
@require_POST
def remove_term(request: ProjectRequest, pk: int) -> HttpResponse:
    hiding.remove_term(get_object_or_404(request.project.hidden_terms, pk=pk), request.user)
    return redirect("privacy", request.project.slug)


@project_view(REQUESTERS)
@require_POST
def mark_stretch(request: ProjectRequest) -> HttpResponse:
    with showing_refusal(request):
        if not (form := StretchForm(request.project, request.POST)).is_valid():
            raise InputError("Choose a recording, and give two times in seconds.")
        hiding.hide_stretch(**form.cleaned_data, user=request.user)
    return redirect("privacy", request.project.slug)


@project_view(REQUESTERS)
@require_POST
def show_stretch(request: ProjectRequest, pk: int) -> HttpResponse:
    hiding.show_again(get_object_or_404(request.project.hidden_stretches, pk=pk), request.user)
    return redirect("privacy", request.project.slug)


@project_view(REQUESTERS)
def stretch_audio(request: ProjectRequest, pk: int) -> HttpResponse:
    stretch = get_object_or_404(request.project.hidden_stretches, pk=pk)
    if not (clip := revealing.clip_of(stretch)):
        raise Http404
    return sound_response(request, revealing.heard_in(stretch, clip))
