"""A requester's forms for the project's work settings and its public links."""

import re
from functools import partial
from typing import Any
from urllib.parse import urlencode

from django import forms

from crowdscribe.accounts.models import Project
from crowdscribe.hits.models import Marketplace, PublicLink, WorkSettings

PROLIFIC_COMPLETION = "https://app.prolific.com/submissions/complete?"
ID_PARAMETERS = {
    Marketplace.PROLIFIC: "PROLIFIC_PID",
    Marketplace.CONNECT: "participantId",
    Marketplace.OTHER: "id",
}
CONSENT = (
    "You will listen to short recordings and type what is said. We keep your participant ID, "
    "your answers and how long they took, and may use the answers to train speech recognisers. "
    "Do not copy or share the recordings. You may stop at any time."
)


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

    def clean_tags(self) -> str:
        tags = [line.strip() for line in self.cleaned_data["tags"].splitlines() if line.strip()]
        if not all(re.fullmatch(r"\[[^\[\]]+\]", tag) for tag in tags):
            raise forms.ValidationError("Put each tag in square brackets, or it counts as speech.")
        return "\n".join(tags)

    def save(self, commit: bool = True) -> WorkSettings:
        # Only our own fields: a bonus may have changed the row since it was read.
        return WorkSettings.objects.update_or_create(
            project=self.instance.project, defaults=self.cleaned_data
        )[0]


class PublicLinkForm(forms.ModelForm[PublicLink]):
    class Meta:
        model = PublicLink
        fields = [
            "name",
            "id_parameter",
            "clips_per_visit",
            "consent",
            "completion_code",
            "completion_url",
            "screen_out_code",
        ]
        field_classes = {"completion_url": partial(forms.URLField, assume_scheme="https")}
        help_texts = {"completion_url": "People go here at the end. Prolific needs only a code."}
        widgets = {"consent": forms.Textarea({"rows": 5, "dir": "auto"})}

    def __init__(self, link: PublicLink, data: Any) -> None:
        super().__init__(data, instance=link)

    def clean(self) -> dict[str, Any]:
        super().clean()
        given = self.cleaned_data
        code, address = given.get("completion_code"), given.get("completion_url", "")
        follows_code = not address or address.startswith(PROLIFIC_COMPLETION)
        if code and follows_code and self.instance.marketplace == Marketplace.PROLIFIC:
            given["completion_url"] = PROLIFIC_COMPLETION + urlencode({"cc": code})
        elif not (code or address or self.errors):
            self.add_error("completion_code", "Give a completion code, an address, or both.")
        return given


def preset_link(project: Project, marketplace: Marketplace) -> PublicLink:
    return PublicLink(
        project=project,
        marketplace=marketplace,
        name="Public link" if marketplace == Marketplace.OTHER else marketplace.label,
        id_parameter=ID_PARAMETERS[marketplace],
        consent=CONSENT,
    )
