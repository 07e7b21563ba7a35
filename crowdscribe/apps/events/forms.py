from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from crowdscribe.apps.accounts.languages import language_name
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.events.models import Event, Sound


class EventForm(forms.ModelForm[Event]):
    """Saving it makes an event that waits to be started. A field left out takes its default."""

    language = forms.ChoiceField()

    class Meta:
        model = Event
        fields = [
            *("name", "sound", "recording", "keeps_sound", "language", "hourly_rate"),
            *("method", "chunk", "min_votes"),
        ]
        widgets = {"sound": forms.RadioSelect}

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data, instance=Event(project=project, language=project.language))
        fields: dict[str, Any] = self.fields
        fields["hourly_rate"].label = f"Pay per typist, in {project.currency} an hour"
        fields["recording"].queryset = project.recordings.order_by("name")
        fields["language"].choices = [(code, language_name(code)) for code in project.languages]
        if self.is_bound:
            self.data = self.data.copy()  # type: ignore[attr-defined]
            for name in ("sound", "language", "hourly_rate", "method"):
                self.data.setdefault(name, self.initial[name])  # type: ignore[attr-defined]

    def clean(self) -> None:
        if self.cleaned_data.get("sound") != Sound.MICROPHONE:
            self.cleaned_data["keeps_sound"] = False
        if self.cleaned_data.get("sound") != Sound.RECORDING:
            self.cleaned_data["recording"] = None
        elif not (self.cleaned_data.get("recording") or "recording" in self.errors):
            self.add_error("recording", "Choose the recording to play.")


class GuestForm(forms.Form):
    name = forms.CharField(
        label=_("Your name"),
        max_length=60,
        help_text=_("The host sees it, and your time is paid under it."),
        widget=forms.TextInput({"autocomplete": "name", "autofocus": True}),
    )
