from typing import Any

from django import forms
from django.core.validators import RegexValidator

from crowdscribe.apps.accounts.languages import language_name
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import Cutting
from crowdscribe.apps.corpus.recordings import MAX_STEM
from crowdscribe.engines.speakers import MOST_SPEAKERS


class CuttingForm(forms.Form):
    cutting = forms.ChoiceField(
        label="How to make clips",
        choices=Cutting.choices,
        initial=Cutting.SPEAKERS,
        widget=forms.RadioSelect,
        help_text="Cutting gives clips of up to 15 seconds, and leaves out the silence.",
    )
    speakers = forms.IntegerField(
        label="How many people speak?",
        min_value=1,
        max_value=MOST_SPEAKERS,
        required=False,
        widget=forms.NumberInput({"placeholder": "Find out"}),
        help_text="Give it if you know: the speakers are then told apart better.",
    )


class RecordingNameForm(forms.Form):
    name = forms.CharField(
        max_length=MAX_STEM,
        # Exports name files after it.
        validators=[
            RegexValidator(
                r"[/\\\x00-\x1f]|^\.+$", "Use a name that a file could have.", inverse_match=True
            )
        ],
        help_text="Exports take this name. Its clips keep theirs, so your tables still match them.",
    )


class GoldTableForm(forms.Form):
    table = forms.FileField(
        label="Table of gold",
        help_text="TSV or CSV with the columns clip and text, and perhaps speaker.",
    )


class ModelUploadForm(forms.Form):
    language = forms.ChoiceField()
    archive = forms.FileField(
        label="ZIP file",
        max_length=200,
        help_text="A Sphinx acoustic model's folder, a .dict dictionary and, if there is one, "
        "a language model (.lm.bin or ARPA). It is checked before anything loads it.",
        widget=forms.FileInput({"accept": ".zip"}),
    )

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        choices = [(code, language_name(code)) for code in project.languages]
        self.fields["language"] = forms.ChoiceField(choices=choices)
