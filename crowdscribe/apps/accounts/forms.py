from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.forms import UserCreationForm
from django.utils.translation import gettext_lazy as _

from crowdscribe.apps.accounts.languages import language_choices
from crowdscribe.apps.accounts.models import Project, Role, User

EMAIL_HELP = _("Optional. It is used only to send you a link if you forget your password.")


class SignUpForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username", "email"]
        help_texts = {"username": _("Letters, digits and @ . + - _"), "email": EMAIL_HELP}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = _("At least 8 characters, and not a common one.")
        self.fields["password2"].help_text = ""
        if not settings.SENDS_MAIL:
            del self.fields["email"]


class EmailForm(forms.ModelForm[User]):
    """It asks for the password, since whoever holds the mailbox holds the account."""

    current_password = forms.CharField(
        label=_("Password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    class Meta:
        model = User
        fields = ["email"]
        help_texts = {"email": EMAIL_HELP}

    def clean_current_password(self) -> None:
        if not self.instance.check_password(self.cleaned_data["current_password"]):
            raise forms.ValidationError(_("That is not your password."))


class ProjectForm(forms.ModelForm[Project]):
    template_name = "accounts/project_form.html"

    other_languages = forms.MultipleChoiceField(
        label="Languages that transcribers may mark",
        choices=language_choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    class Meta:
        model = Project
        fields = ["name", "language", "other_languages", "currency"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["currency"].required = False  # Left out, it stays as it is.

    def clean_currency(self) -> str:
        project = self.instance
        currency: str = self.cleaned_data["currency"] or project.currency
        if project.pk and currency != project.currency and project.has_offered_pay:
            raise forms.ValidationError(
                f"Pay has been offered in {project.currency}, and would change its worth. "
                "Make a new project for another currency."
            )
        return currency


class InvitationForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
