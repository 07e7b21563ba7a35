"""The pages about the API: its reference, and a user's tokens."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe
from ninja.errors import AuthenticationError

from crowdscribe.apps.accounts.access import UserRequest
from crowdscribe.apps.api import root
from crowdscribe.apps.api.access import ANY_USER
from crowdscribe.apps.api.models import Token
from crowdscribe.apps.api.problems import problem
from crowdscribe.apps.api.tokens import make_token
from crowdscribe.apps.common.pages import bound, receipt, showing_refusal
from crowdscribe.errors import InputError


class TokenForm(forms.ModelForm[Token]):
    class Meta:
        model = Token
        fields = ["name"]


def tokens(request: UserRequest) -> HttpResponse:
    form, secret = TokenForm(bound(request)), None
    if form.is_valid():
        with showing_refusal(request):
            if request.user.tokens.filter(name=form.cleaned_data["name"]).exists():
                raise InputError("You already have a token of that name.")  # As after a reload.
            # Shown in this answer alone: a redirect would have to keep it somewhere.
            secret, form = make_token(request.user, form.cleaned_data["name"]), TokenForm()
    context = {"form": form, "secret": secret, "tokens": request.user.tokens.order_by("-pk")}
    page = render(request, "api/tokens.html", context)
    return receipt(page) if secret else page


@require_POST
def revoke_token(request: UserRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(request.user.tokens, pk=pk)
    token.delete()
    messages.success(request, f"{token} no longer works.")
    return redirect("tokens")


@login_not_required
@require_safe
def schema(request: HttpRequest) -> JsonResponse:
    return JsonResponse(root.schema())


@login_not_required
@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    swagger = {"url": reverse("api-schema"), "defaultModelsExpandDepth": -1}
    return render(request, "api/docs.html", {"swagger": swagger})


@login_not_required
@csrf_exempt
def unknown(request: HttpRequest, rest: str) -> JsonResponse:
    """A script's mistyped address gets JSON, not a page."""
    return problem(Http404() if ANY_USER(request) else AuthenticationError())
