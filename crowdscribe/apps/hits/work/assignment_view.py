"""The way into every address of one assignment, and the page for a text that cannot be taken."""

from collections.abc import Callable
from functools import wraps

from django.core.exceptions import ObjectDoesNotExist
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from crowdscribe.apps.accounts.access import View
from crowdscribe.apps.hits.models import Assignment
from crowdscribe.apps.hits.work.access import (
    WorkerRequest,
    earner_view,
    own_assignment,
    own_withdrawal,
)

AssignmentView = Callable[[WorkerRequest, Assignment], HttpResponse]


def assignment_view(
    *related: str, page: bool = False, for_appeal: bool = False
) -> Callable[[AssignmentView], View]:
    """Find the person's assignment, with its `related` rows. If it is taken from them, say so.

    A `page` says it in words, and anything else by its status, which the page's script reads.
    """

    def decorate(view: AssignmentView) -> View:
        @earner_view
        @wraps(view)
        def found(request: WorkerRequest, pk: int) -> HttpResponse:
            try:
                assignment = own_assignment(request, pk, related)
                if not request.removed or (for_appeal and assignment.refused):
                    return view(request, assignment)
            except (Http404, ObjectDoesNotExist):  # the second if it goes during this request
                withdrawal = own_withdrawal(request, pk)
                if withdrawal is None:
                    raise Http404 from None
                if not page:
                    return JsonResponse({"withdrawn": _withdrawn(withdrawal.paid)}, status=410)
                return not_taken(request, _withdrawn(withdrawal.paid), show_text=False)
            if not page:
                raise Http404
            return not_taken(request, _("You are no longer in this project."), status=404)

        return found

    return decorate


def _withdrawn(paid: bool) -> str:
    return (
        _("This clip was withdrawn, and you are paid.") if paid else _("This clip was withdrawn.")
    )


def not_taken(
    request: WorkerRequest, reason: str, *, show_text: bool = True, status: int = 200
) -> HttpResponse:
    context = {"reason": reason, "text": request.POST.get("text") if show_text else ""}
    return render(request, "hits/not_taken.html", context, status=status)
