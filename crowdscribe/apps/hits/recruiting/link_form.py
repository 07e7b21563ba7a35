"""A requester's form for a public link, and what it starts with for each marketplace."""

import secrets
from functools import partial
from typing import Any

from django import forms

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.hits.default_texts import CONSENT, for_project
from crowdscribe.apps.hits.models import Marketplace, PublicLink
from crowdscribe.apps.hits.recruiting import prolific

ID_PARAMETERS = {
    Marketplace.PROLIFIC: "PROLIFIC_PID",
    Marketplace.CONNECT: "participantId",
    Marketplace.OTHER: "id",
}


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
        if hasattr(link, "study"):  # Prolific has been told these.
            for name in self.fields.keys() - {"name", "consent"}:
                self.fields[name].disabled = True
        elif link.for_prolific:
            field = self.fields["screen_out_code"]
            # A stored link that never had one can still be edited and closed.
            field.required = not link.pk or bool(link.screen_out_code)
            field.error_messages["required"] = (
                "Give a screen-out code: Prolific forbids turning people away unpaid."
            )
            field.help_text = (
                "For anyone who fails a qualification. Turn on custom screening in the study, "
                "and give it the same code."
            )

    def clean(self) -> dict[str, Any]:
        super().clean()
        given = self.cleaned_data
        code, address = given.get("completion_code"), given.get("completion_url", "")
        follows_code = not address or address.startswith(prolific.COMPLETION)
        if code and follows_code and self.instance.for_prolific:
            given["completion_url"] = prolific.return_address(code)
        elif not (code or address or self.errors):
            self.add_error("completion_code", "Give a completion code, an address, or both.")
        if code and code == given.get("screen_out_code") and self.instance.for_prolific:
            self.add_error("screen_out_code", "It must differ from the completion code.")
        return given


def preset_link(project: Project, marketplace: Marketplace) -> PublicLink:
    return PublicLink(
        project=project,
        marketplace=marketplace,
        name="Public link" if marketplace == Marketplace.OTHER else marketplace.label,
        id_parameter=ID_PARAMETERS[marketplace],
        consent=for_project(CONSENT, project),
        screen_out_code=secrets.token_hex(4).upper() if marketplace == Marketplace.PROLIFIC else "",
    )
