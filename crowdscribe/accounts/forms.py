from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm

from crowdscribe.accounts.languages import language_choices
from crowdscribe.accounts.models import Invitation, Project, User


class SignUpForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": "Letters, digits and @ . + - _"}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = "At least 8 characters, and not a common one."
        self.fields["password2"].help_text = ""


class ProjectForm(forms.ModelForm[Project]):
    second_language = forms.ChoiceField(
        choices=lambda: [("", "None"), *language_choices()],
        required=False,
        help_text="For bilingual recordings. Transcribers mark which language each clip is in.",
    )

    class Meta:
        model = Project
        fields = ["name", "language"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["second_language"] = next(iter(self.instance.other_languages), "")

    def clean_second_language(self) -> str:
        language: str = self.cleaned_data["second_language"]
        self.instance.other_languages = [language] if language else []
        return language


class InvitationForm(forms.ModelForm[Invitation]):
    class Meta:
        model = Invitation
        fields = ["role"]
