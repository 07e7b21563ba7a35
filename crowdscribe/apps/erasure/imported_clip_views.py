"""The page that chooses imported clips, says what would go with them, and asks once."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from crowdscribe.apps.accounts.access import REQUESTERS, ProjectRequest, project_view
from crowdscribe.apps.common.pages import showing_refusal
from crowdscribe.apps.erasure import imported_clips, recordings

NAMES_SHOWN = 5


@project_view(REQUESTERS)
def delete_imported(request: ProjectRequest) -> HttpResponse:
    project, start = request.project, request.GET.get("starting_with", "")
    clips = imported_clips.starting_with(project, start)
    if name := request.GET.get("name"):
        clips = clips.filter(name=name)
    count = clips.count()
    if request.method == "POST" and request.POST.get("count") != str(count):
        messages.error(request, "The clips have changed since this page was shown. Look again.")
    elif request.method == "POST":
        with showing_refusal(request):
            with_experiments = "experiments" in request.POST
            imported_clips.delete(project, clips, request.user, experiments=with_experiments)
            messages.success(request, f"{count:,} clip{pluralize(count, ' was,s were')} deleted.")
            return redirect("recordings", project.slug)
    unpaid = recordings.unpaid_work(clips)
    context = {
        "start": start,
        "name": name,
        "count": count,
        "names": list(clips.order_by("name").values_list("name", flat=True)[:NAMES_SHOWN]),
        "answers": recordings.answers_to(clips).exclude(submitted_at=None, text="").count(),
        "unpaid": unpaid.count(),
        "cost": recordings.cost_of(unpaid),
        "experiments": project.experiments.count(),
    }
    return render(request, "erasure/imported_clips.html", context)
