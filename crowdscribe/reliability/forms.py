from django import forms

from crowdscribe.formats.table import MAX_CELL_CHARACTERS
from crowdscribe.reliability.models import FusionSettings


class FusionSettingsForm(forms.ModelForm[FusionSettings]):
    class Meta:
        model = FusionSettings
        fields = ["method", "alpha", "beta", "empty_confidence"]
        widgets = {"method": forms.RadioSelect}


class GoldForm(forms.Form):
    gold = forms.CharField(
        required=False,
        max_length=MAX_CELL_CHARACTERS,
        widget=forms.Textarea({"rows": 2, "dir": "auto"}),
        help_text="A transcript that you trust. It measures workers and models. Empty removes it.",
    )
