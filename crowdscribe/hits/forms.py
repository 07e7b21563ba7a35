from typing import Any

from django import forms

from crowdscribe.accounts.languages import MIXED, OTHER, language_name
from crowdscribe.accounts.models import Project
from crowdscribe.formats.table import MAX_CELL_CHARACTERS
from crowdscribe.hits.assignments import Response

UNANSWERED = {"required": "Choose one."}
YES_OR_NO = [("yes", "Yes"), ("no", "No")]


def question(label: str, choices: list[tuple[str, str]]) -> forms.ChoiceField:
    return forms.ChoiceField(
        label=label,
        choices=choices,
        widget=forms.RadioSelect({"class": "choices"}),
        error_messages=UNANSWERED,
    )


def language_options(project: Project, *extra: str) -> list[tuple[str, str]]:
    return [(code, language_name(code)) for code in [*project.languages, *extra]]


class ProfileForm(forms.Form):
    """The paper's two one-time questions."""

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        self.fields["native_language"] = question(
            "What is your native language?", language_options(project, OTHER)
        )
        self.fields["experienced"] = question("Have you transcribed audio before?", YES_OR_NO)


class AnswerForm(forms.Form):
    """The transcript and the paper's four questions about a clip."""

    # The server's own check keeps the text, and says what is missing beside each question.
    use_required_attribute = False

    text = forms.CharField(
        label="What is said?",
        max_length=MAX_CELL_CHARACTERS,
        widget=forms.Textarea({"rows": 3, "dir": "auto", "autofocus": True, "class": "transcript"}),
        error_messages={"required": "Type what you hear, or [no speech] if nobody speaks."},
    )
    noise = question("Is there background noise or music?", YES_OR_NO)
    difficulty = question(
        "How hard was it?", [("1", "Easy"), ("2", "Moderate"), ("3", "Very hard")]
    )
    confidence = question(
        "How sure are you?", [("1", "Not sure"), ("2", "Fairly sure"), ("3", "Certain")]
    )

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        self.fields["language"] = question(
            "Which language is spoken?", language_options(project, MIXED, OTHER)
        )

    def response(self) -> Response:
        given = self.cleaned_data
        return Response(
            text=given["text"],
            noise=given["noise"] == "yes",
            difficulty=int(given["difficulty"]),
            confidence=int(given["confidence"]),
            language=given["language"],
        )
