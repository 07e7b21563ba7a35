"""A requester's form for the project's work settings."""

import re
from typing import Any

from django import forms
from django.db import transaction

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.signals import corpus_changed
from crowdscribe.apps.hits.models import WorkSettings


class WorkSettingsForm(forms.ModelForm[WorkSettings]):
    class Meta:
        model = WorkSettings
        fields = ["glossary", "tags", "letters", "entry_clips", "entry_max_wer", "budget_cap"]
        widgets = {
            "glossary": forms.Textarea({"rows": 6, "dir": "auto"}),
            "tags": forms.Textarea({"rows": 4, "dir": "auto"}),
        }

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data, instance=WorkSettings.of(project))
        self.fields["budget_cap"].label = f"Budget cap, in {project.currency}"

    def clean_tags(self) -> str:
        tags = [line.strip() for line in self.cleaned_data["tags"].splitlines() if line.strip()]
        if not all(re.fullmatch(r"\[[^\[\]]+\]", tag) for tag in tags):
            raise forms.ValidationError("Put each tag in square brackets, or it counts as speech.")
        return "\n".join(tags)

    def save(self, commit: bool = True) -> WorkSettings:
        # Only our own fields: a bonus may have changed the row since it was read.
        project = self.instance.project
        with transaction.atomic():
            saved = WorkSettings.objects.update_or_create(
                project=project, defaults=self.cleaned_data
            )
            if "glossary" in self.changed_data:
                corpus_changed.send(WorkSettings, project=project)
        return saved[0]
