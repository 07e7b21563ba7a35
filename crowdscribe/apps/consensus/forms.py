from django import forms
from django.db import transaction
from django.db.models import Q

from crowdscribe.apps.accounts.forms import ProjectForm
from crowdscribe.apps.consensus.models import UNCHECKED, FusionSettings
from crowdscribe.apps.consensus.tasks import refresh
from crowdscribe.formats.tables.reader import MAX_CELL_CHARACTERS


class FusionSettingsForm(forms.ModelForm[FusionSettings]):
    class Meta:
        model = FusionSettings
        fields = ["method", "alpha", "beta", "empty_confidence"]
        widgets = {"method": forms.RadioSelect}


@transaction.atomic
def save_settings(project_form: ProjectForm, fusion_form: FusionSettingsForm) -> None:
    project = project_form.save()
    fusion_form.save()
    project.clips.filter(Q(consensus=None) | UNCHECKED).update(language=project.language)
    refresh().enqueue(project)


class GoldForm(forms.Form):
    gold = forms.CharField(
        required=False,
        max_length=MAX_CELL_CHARACTERS,
        widget=forms.Textarea({"rows": 2, "dir": "auto"}),
        help_text="A transcript that you trust. It measures workers and models. Empty removes it.",
    )
