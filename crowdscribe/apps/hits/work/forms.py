"""A transcriber's forms."""

from typing import Any

from django import forms
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from crowdscribe.apps.accounts.languages import OTHER, language_name
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.hits.models import QUESTIONS, Assignment, PublicLink, Report
from crowdscribe.apps.hits.recruiting.prolific import is_prolific_id
from crowdscribe.apps.hits.work.assignments import Response
from crowdscribe.errors import InputError
from crowdscribe.formats.tables.reader import MAX_CELL_CHARACTERS
from crowdscribe.fusion.reviewing.doubts import Kind
from crowdscribe.fusion.reviewing.sheets import Sheet
from crowdscribe.text.languages import MIXED
from crowdscribe.text.words import join_words

Choices = list[tuple[str, StrOrPromise]]

YES_OR_NO: Choices = [("yes", _("Yes")), ("no", _("No"))]
DIFFICULTIES: Choices = [("1", _("Easy")), ("2", _("Moderate")), ("3", _("Very hard"))]
CONFIDENCES: Choices = [("1", _("Not sure")), ("2", _("Fairly sure")), ("3", _("Certain"))]
UNSETTLED = _("Choose what is said in each of the gaps.")


def question(label: StrOrPromise, choices: Choices) -> forms.ChoiceField:
    return forms.ChoiceField(
        label=label,
        choices=choices,
        widget=forms.RadioSelect({"class": "choices"}),
        error_messages={"required": _("Choose one.")},
    )


def language_options(project: Project) -> Choices:
    return [(code, gettext(language_name(code))) for code in project.languages]


class ProfileForm(forms.Form):
    """The paper's two one-time questions."""

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        self.fields["native_language"] = question(
            _("What is your native language?"), [*language_options(project), (OTHER, _("Other"))]
        )
        self.fields["experienced"] = question(_("Have you transcribed audio before?"), YES_OR_NO)


class AnswerForm(forms.Form):
    """The transcript, and those of the paper's four questions that the batch asks."""

    # The server's own check keeps the text, and says what is missing beside each question.
    use_required_attribute = False

    text = forms.CharField(
        label=_("What is said?"),
        max_length=MAX_CELL_CHARACTERS,
        widget=forms.Textarea({"rows": 3, "dir": "auto", "autofocus": True, "class": "transcript"}),
        error_messages={"required": _("Type what you hear, or [no speech] if nobody speaks.")},
    )
    noise = question(_("Is there background noise or music?"), YES_OR_NO)
    difficulty = question(_("How hard was it?"), DIFFICULTIES)
    confidence = question(_("How sure are you?"), CONFIDENCES)
    speaker_problem = forms.ChoiceField(
        label=_("Who speaks?"),
        required=False,
        choices=[
            ("", _("Nothing to report")),
            *((one.value, one.label) for one in Report.OF_SPEAKERS),
        ],
    )
    listened = forms.FloatField(min_value=0, max_value=1, required=False, widget=forms.HiddenInput)
    pasted = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def __init__(self, assignment: Assignment, data: Any) -> None:
        batch, self.sheet = assignment.batch, assignment.shown()
        self._languages = batch.project.languages
        super().__init__(data, initial=_values_so_far(assignment, self.sheet))
        if self.sheet and self.sheet.kind == Kind.SETTLE:  # The page's script fills it in.
            self.fields["text"].widget = forms.HiddenInput()
            self.fields["text"].error_messages["required"] = UNSETTLED
        elif self.sheet:
            self.fields["text"].label = _("Make this match what is said")
        self.fields["language"] = question(
            _("Which language is spoken?"),
            [*language_options(batch.project), (MIXED, _("Mixed")), (OTHER, _("Other"))],
        )
        for name in QUESTIONS.keys() - batch.questions:
            del self.fields[name]
        if assignment.purpose == Assignment.Purpose.ENTRY or not assignment.clip.speaker_id:
            del self.fields["speaker_problem"]
        else:  # A name may be private, so transcribers get a number.
            self.fields["speaker_problem"].help_text = _(
                "This clip is given to voice %(number)s. One number should be one person."
            ) % {"number": assignment.clip.speaker_id}

    def clean_text(self) -> str:
        text: str = self.cleaned_data["text"]
        if self.sheet:
            try:
                self.sheet.read(text)
            except InputError:
                raise forms.ValidationError(UNSETTLED) from None
        return text

    def questions(self) -> list[forms.BoundField]:
        return [self[name] for name in QUESTIONS if name in self.fields]

    def look_of_questions(self) -> list[object]:
        """All that their markup depends on. It is most of the page's cost, so it is cached."""
        return [
            get_language(),
            self.is_bound,
            self._languages,
            *((one.name, one.value(), list(one.errors)) for one in self.questions()),
        ]

    def response(self) -> Response:
        given = self.cleaned_data
        return Response(
            text=given["text"],
            noise=given["noise"] == "yes" if "noise" in given else None,
            difficulty=int(given["difficulty"]) if "difficulty" in given else None,
            confidence=int(given["confidence"]) if "confidence" in given else None,
            language=given.get("language", ""),
            listened=given["listened"],
            pasted=given["pasted"],
        )


def _values_so_far(assignment: Assignment, sheet: Sheet | None) -> dict[str, Any]:
    """What the form opens with: their typing, a draft to correct, or the answer to amend."""
    if assignment.open_to_answer:
        to_correct = sheet.shown_words() if sheet and sheet.kind == Kind.CORRECT else []
        return {"text": join_words(to_correct)} | (assignment.draft or {})
    return {
        "text": assignment.as_sent,
        "noise": {True: "yes", False: "no", None: ""}[assignment.noise],
        "difficulty": assignment.difficulty,
        "confidence": assignment.confidence,
        "language": assignment.language,
        "speaker_problem": assignment.report.problem if hasattr(assignment, "report") else "",
    }


class DraftForm(forms.Form):
    """Those of the answer form's values that have changed, however incomplete."""

    edited_at = forms.IntegerField(min_value=0, max_value=2**53)  # of the text, in ms
    text = forms.CharField(max_length=MAX_CELL_CHARACTERS, required=False, strip=False)

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        for name in [*QUESTIONS, "speaker_problem", "listened", "pasted"]:
            self.fields[name] = forms.CharField(max_length=30, required=False)

    def changes(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if name in self.data}


class ReportForm(forms.ModelForm[Report]):
    class Meta:
        model = Report
        fields = ["problem", "note"]


class ArrivalForm(forms.Form):
    external_id = forms.RegexField(
        # It ends up in payout files, so it can be neither a formula nor two cells.
        r"^[A-Za-z0-9][A-Za-z0-9_.@-]*\Z",
        label=_("Your participant ID"),
        max_length=100,
        strip=True,
        help_text=_("Your pay goes to this ID."),
        error_messages={"invalid": _("Copy the ID from the site that sent you here.")},
    )
    agreed = forms.BooleanField(
        label=_("I have read this and agree"),
        error_messages={"required": _("You can take part only if you agree.")},
    )

    def __init__(self, link: PublicLink, data: Any, given_id: str) -> None:
        super().__init__(data, initial={"external_id": given_id})
        self.link = link
        if not link.consent:
            del self.fields["agreed"]

    def clean_external_id(self) -> str:
        given: str = self.cleaned_data["external_id"]
        if not self.link.for_prolific:
            return given
        if not is_prolific_id(given):  # One wrong id makes Prolific refuse everyone's bonus.
            raise forms.ValidationError(
                _("A Prolific ID has 24 letters and digits. Copy yours from your Prolific account.")
            )
        return given.lower()
