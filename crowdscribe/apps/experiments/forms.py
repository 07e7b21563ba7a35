from typing import Any

from django import forms
from django.forms.boundfield import BoundWidget

from crowdscribe.apps.accounts.languages import language_name
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.experiments.forecast import forecast
from crowdscribe.apps.experiments.lifecycle import next_name, samples_for
from crowdscribe.apps.experiments.plan import (
    FINE_TUNING,
    METHODS,
    TRANSCRIPTS,
    TUNED_ON,
    Plan,
    System,
)
from crowdscribe.errors import InputError

SYSTEMS = {
    system.key: system
    for system in (System(text, method) for text in TRANSCRIPTS for method in METHODS)
}
TUNED_SYSTEMS = {text: System(text, FINE_TUNING) for text in TUNED_ON}
ONLY_FOR_SPHINX = ("per_speaker", "language_model", "tuning")


class ExperimentNameForm(forms.Form):
    name = forms.CharField(max_length=100)


class ExperimentForm(forms.Form):
    name = forms.CharField(max_length=100)
    systems = forms.MultipleChoiceField(
        choices=[(key, system.label) for key, system in (SYSTEMS | TUNED_SYSTEMS).items()],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one."},
    )
    per_speaker = forms.BooleanField(label="One model for each speaker", required=False)
    curve = forms.BooleanField(
        label="Plot WER against minutes of training audio",
        required=False,
        help_text="Trains the last system ticked on an eighth, a quarter and half of the clips.",
    )
    language_model = forms.ChoiceField(
        choices=[
            ("base", "Keep the base model's"),
            ("tuned", "Mix in the crowd's text, at a weight tuned on dev"),
            ("paper", "Mix in every raw answer at a weight of 0.8, as in the paper"),
        ],
        widget=forms.RadioSelect,
        help_text="A base model that has none always gets one from the crowd's text.",
    )
    tuning = forms.ChoiceField(
        label="α and β of weighted ROVER",
        help_text="α weighs a word's votes against the reliability of those who typed it. "
        "In that reliability, β weighs the questionnaire against the other scores.",
        choices=[
            ("none", "Use the project's settings"),
            ("gold", "Tune against the dev clips' gold (quick)"),
            ("decoding", "Tune by the adapted model's dev WER, as in the paper (slow)"),
        ],
        widget=forms.RadioSelect,
    )
    dev_minutes = forms.FloatField(
        label="Most minutes of dev audio to decode", min_value=0.1, max_value=600
    )
    split_by = forms.ChoiceField(
        label="Split 70/15/15",
        choices=[("clip", "By clip"), ("speaker", "By speaker: the test voices are new")],
        widget=forms.RadioSelect,
    )
    seed = forms.IntegerField(min_value=0, max_value=2**31)
    least_confidence = forms.FloatField(
        label="Least confidence of a training clip",
        min_value=0,
        max_value=1,
        help_text="From 0 to 1. Dev and test keep their doubtful clips, so that figures stay fair.",
    )

    def __init__(self, project: Project, preset: Plan, data: Any) -> None:
        initial = preset.to_json() | {
            "name": next_name(project),
            "systems": [system.key for system in preset.systems],
            "language": project.language,
        }
        super().__init__(data, initial=initial)
        self.project, self.is_neural = project, preset.is_neural
        self._systems = TUNED_SYSTEMS if self.is_neural else SYSTEMS
        systems: Any = self.fields["systems"]
        systems.choices = [(key, system.label) for key, system in self._systems.items()]
        if self.is_neural:
            self._ask_about_fine_tuning()
        marked = project.clips.order_by("language").values_list("language", flat=True).distinct()
        self.fields["language"] = forms.ChoiceField(
            label="Language that transcribers marked",
            choices=[
                (code, language_name(code)) for code in dict.fromkeys([*project.languages, *marked])
            ],
        )
        for kind, rows in (("recordings", project.recordings), ("speakers", project.speakers)):
            names = rows.order_by("name").values_list("name", flat=True)
            self.fields[kind] = forms.MultipleChoiceField(
                choices=[(name, name) for name in names],
                required=False,
                widget=forms.CheckboxSelectMultiple,
                help_text="With none ticked, all are used.",
            )

    def _ask_about_fine_tuning(self) -> None:
        for name in ONLY_FOR_SPHINX:
            del self.fields[name]
        self.fields["systems"].label = "Which transcripts to train on"
        for name, text in {
            "systems": "Each gives a model, and the base is measured too. "
            "One that no training clip has is passed over.",
            "curve": "Trains the best consensus, or else the last one ticked, "
            "on an eighth, a quarter and half of the clips.",
            "seed": "It places only new clips. The others keep their part from earlier rounds.",
        }.items():
            self.fields[name].help_text = text

    def system_grid(self) -> list[tuple[str, list[BoundWidget]]]:
        boxes = self["systems"].subwidgets
        return [
            (label, boxes[row * len(METHODS) : (row + 1) * len(METHODS)])
            for row, label in enumerate(TRANSCRIPTS.values())
        ]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if self.errors:
            return given
        systems = [system for key, system in self._systems.items() if key in given["systems"]]
        tunes = given.get("tuning", "none") != "none"
        if given.get("per_speaker") and given["split_by"] == "speaker":
            self.add_error("per_speaker", "A speaker's own model needs a split by clip.")
        elif tunes and all(s.transcripts != "weighted" for s in systems):
            self.add_error("tuning", "Only weighted ROVER has α and β. Tick it, or do not tune.")
        else:
            options = {name: value for name, value in given.items() if name != "name"}
            self.plan = Plan(**options | {"systems": systems})
            try:
                self.samples = samples_for(self.project, self.plan)
                self.forecast = forecast(self.project, self.plan, self.samples)
            except InputError as error:
                self.add_error(None, str(error))
        return given
