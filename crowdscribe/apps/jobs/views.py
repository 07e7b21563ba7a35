from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from crowdscribe.apps.accounts.access import READERS, ProjectRequest, project_view
from crowdscribe.apps.jobs import lifecycle


@project_view(READERS)
@require_POST
def retry(request: ProjectRequest, pk: int) -> HttpResponse:
    lifecycle.retry(get_object_or_404(request.project.jobs, pk=pk, parent=None))
    back = request.POST.get("next", "")
    safe = url_has_allowed_host_and_scheme(back, None)
    return HttpResponseRedirect(back if safe else request.project.get_absolute_url())
