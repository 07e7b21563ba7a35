from typing import Any

from django import forms

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import Recording
from crowdscribe.apps.exchange.exports.request import CONTENTS, ExportRequest
from crowdscribe.apps.exchange.models import Import
from crowdscribe.errors import InputError
from crowdscribe.formats.answer_table import COLUMNS
from crowdscribe.formats.writers.catalogue import FORMATS

TABLE_FILES = {"accept": ".csv,.tsv,.txt,.xlsx,.jsonl,.ndjson,.json"}
LEFT_OUT = "-"


class ImportForm(forms.Form):
    table = forms.FileField(
        label="Table of answers, or a draft",
        help_text="CSV, TSV, XLSX or JSON Lines with the columns clip, worker and text, or the "
        "results from Mechanical Turk, Turkle or Toloka as they came, up to 500 MB. Or a "
        "recording's draft in SRT, WebVTT, CTM, or Whisper's or WhisperX's JSON.",
        widget=forms.FileInput({"accept": TABLE_FILES["accept"] + ",.srt,.vtt,.ctm"}),
    )
    recording = forms.ModelChoiceField(
        Recording.objects.none(),
        label="Recording (for a draft)",
        required=False,
        to_field_name="name",
        empty_label="The one with the file's name",
        error_messages={"invalid_choice": "The project has no recording with this name."},
    )
    audio = forms.FileField(
        label="Audio (optional)",
        required=False,
        help_text="A ZIP with a file named after each clip. URLs in the table are not fetched.",
        widget=forms.FileInput({"accept": ".zip"}),
    )
    gold = forms.FileField(
        label="Gold (optional)",
        required=False,
        help_text="A table of transcripts that you trust, with the columns clip and text.",
        widget=forms.FileInput(TABLE_FILES),
    )

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["recording"]
        field.queryset = project.recordings.order_by("name")


class ColumnsForm(forms.Form):
    """Which of an upload's headings holds each column."""

    def __init__(self, upload: Import, data: Any) -> None:
        super().__init__(data, initial={c: h or LEFT_OUT for c, h in upload.columns.items()})
        found = upload.summary["columns"] if upload.summary else {}
        for column in COLUMNS:
            automatic = found.get(column) if column not in upload.columns else None
            choices = [("", f"Automatic: {automatic}" if automatic else "Automatic")]
            if column not in ("clip", "text"):
                choices.append((LEFT_OUT, "Leave out"))
            choices += [(heading, heading) for heading in upload.headings]
            self.fields[column] = forms.ChoiceField(choices=choices, required=False)

    def chosen(self) -> dict[str, str]:
        given = self.cleaned_data.items()
        return {
            column: "" if heading == LEFT_OUT else heading for column, heading in given if heading
        }


class ExportForm(forms.Form):
    content = forms.ChoiceField(
        label="What to export",
        choices=CONTENTS.items,
        initial="consensus",
        widget=forms.RadioSelect({"class": "choices"}),
    )
    format = forms.ChoiceField(choices=[(name, name) for name in FORMATS], initial="tsv")
    recording = forms.ChoiceField(required=False)
    min_confidence = forms.FloatField(
        label="Least confidence",
        required=False,
        min_value=0,
        max_value=1,
        widget=forms.NumberInput({"step": "any", "placeholder": "0"}),
        help_text="From 0 to 1. At 0.9, only clips with nine words in ten expected to be right.",
    )
    pseudonymise = forms.BooleanField(label="Replace workers' names with codes", required=False)
    with_unchecked = forms.BooleanField(
        label="Include unchecked drafts",
        required=False,
        help_text="A model that is trained on them learns the machine's errors.",
    )

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        names = project.recordings.order_by("name").values_list("name", flat=True)
        choices = [("", "All clips"), *((name, name) for name in names)]
        self.fields["recording"] = forms.ChoiceField(choices=choices, required=False)

    def request(self) -> ExportRequest:
        if not self.is_valid():
            field, errors = next(iter(self.errors.items()))
            raise InputError(f"{self[field].label}: {errors[0]}")
        given = self.cleaned_data
        # The page hides the filter for other contents, but still sends it.
        least = given["min_confidence"] if given["content"] == "consensus" else None
        return ExportRequest(**given | {"min_confidence": least or 0})
