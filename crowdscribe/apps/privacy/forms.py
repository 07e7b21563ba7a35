import re
from typing import Any

from django import forms

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import Recording
from crowdscribe.apps.privacy.models import TAGS, PrivacySettings

_LIST_NUMBER = re.compile(r"^\W*\d{1,2}[.)]\s+")


class TermsForm(forms.Form):
    terms = forms.CharField(
        label="Names and phrases, one to a line",
        max_length=200_000,
        widget=forms.Textarea({"rows": 3, "dir": "auto", "spellcheck": "false"}),
    )
    tag = forms.ChoiceField(
        label="Replace them with",
        choices=TAGS,
        help_text="A [name] is also hidden by each of its parts. Near spellings are hidden too.",
    )

    def given(self) -> list[tuple[str, str]]:
        """As they are pasted, from a list or from a spreadsheet's columns."""
        tag = self.cleaned_data["tag"]
        cells = "\n".join(self.cleaned_data["terms"].split("\t")).splitlines()
        # In "9. März" the number is the day.
        bare = cells if tag == "[date]" else (_LIST_NUMBER.sub("", cell) for cell in cells)
        return [(text, tag) for text in bare if text.strip()]


class SettingsForm(forms.ModelForm[PrivacySettings]):
    class Meta:
        model = PrivacySettings
        fields = ["hide_file_names", "wait_for_drafts"]


class RecordingForm(forms.Form):
    recording = forms.ModelChoiceField(
        Recording.objects.none(), required=False, empty_label="All clips"
    )

    def __init__(self, project: Project, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        field: Any = self.fields["recording"]
        field.queryset = project.recordings.order_by("name")


class StretchForm(RecordingForm):
    recording = forms.ModelChoiceField(Recording.objects.none(), empty_label=None)
    start = forms.FloatField(label="From, in seconds", min_value=0)
    end = forms.FloatField(label="To, in seconds", min_value=0)
    tag = forms.ChoiceField(choices=TAGS)
