"""The form that launches a batch, and the cost that it shows first."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django import forms
from django.template.defaultfilters import pluralize

from crowdscribe.apps.accounts.currencies import smallest_sum
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import Recording
from crowdscribe.apps.hits.batches.gold import gold_clips
from crowdscribe.apps.hits.batches.lifecycle import checks_among, unlaunched
from crowdscribe.apps.hits.default_texts import INSTRUCTIONS, for_project
from crowdscribe.apps.hits.models import MAX_ASSIGNMENTS, QUESTIONS, Batch, WorkSettings
from crowdscribe.apps.hits.work.forms import language_options
from crowdscribe.fusion.buying.budget import FIRST_ANSWERS

FIXED, AS_NEEDED = "fixed", "as-needed"


@dataclass(frozen=True)
class Quote:
    clip_ids: list[int]
    seconds: float
    least_answers: int
    most_answers: int
    reward: Decimal

    @property
    def least_cost(self) -> Decimal:
        return self.least_answers * self.reward

    @property
    def most_cost(self) -> Decimal:
        return self.most_answers * self.reward

    @property
    def terms(self) -> str:
        """What the requester agrees to, so that a launch never costs other than it showed."""
        return f"{len(self.clip_ids)} {self.least_answers} {self.most_answers} {self.reward:.3f}"


class BatchForm(forms.ModelForm[Batch]):
    recordings: "forms.ModelMultipleChoiceField[Recording]" = forms.ModelMultipleChoiceField(
        queryset=None,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, every clip that is not in a batch yet is launched.",
    )
    buying = forms.ChoiceField(
        label="How many answers to buy",
        choices=[
            (FIXED, "The same number for every clip"),
            (AS_NEEDED, f"Start with {FIRST_ANSWERS}, and buy more only for doubtful clips"),
        ],
        initial=FIXED,
        widget=forms.RadioSelect,
    )
    average = forms.DecimalField(
        label="Budget, in answers per clip on average",
        initial=Decimal("3.5"),
        min_value=FIRST_ANSWERS,
        max_value=MAX_ASSIGNMENTS,
        decimal_places=2,
        required=False,
    )
    questions = forms.MultipleChoiceField(
        label="Questions about each clip",
        choices=QUESTIONS,
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "choices"}),
    )
    native_language = forms.ChoiceField(label="Only native speakers of", required=False)

    class Meta:
        model = Batch
        fields = [
            "name",
            "audience",
            "instructions",
            "assignments_per_hit",
            "max_assignments_per_hit",
            "reward",
            "time_limit_minutes",
            "auto_approve_hours",
            "questions",
            "min_approval_rate",
            "native_language",
            "entry_test",
            "gold_rate",
        ]
        widgets = {
            "instructions": forms.Textarea({"rows": 12, "dir": "auto"}),
            "audience": forms.RadioSelect,
        }
        help_texts = {
            "assignments_per_hit": "How many different people transcribe each clip.",
            "max_assignments_per_hit": "You need at least this many transcribers.",
        }

    def __init__(self, project: Project, data: Any) -> None:
        initial = {
            "name": f"Batch {project.batches.count() + 1}",
            "max_assignments_per_hit": 7,
            "instructions": for_project(INSTRUCTIONS, project),
        }
        super().__init__(data, instance=Batch(project=project), initial=initial)
        self.fields["audience"].required = False  # Left out, it takes the model's default.
        self.fields["reward"].label = f"Reward per answer, in {project.currency}"
        if smallest_sum(project.currency) > self.instance.reward:  # It suits dollars, not yen.
            self.initial["reward"] = None
        self.clips = unlaunched(project)
        field = self.fields["recordings"]
        assert isinstance(field, forms.ModelMultipleChoiceField)
        field.queryset = project.recordings.filter(pk__in=self.clips.values("recording")).order_by(
            "name"
        )
        self.fields["native_language"].choices = [  # type: ignore[attr-defined]
            ("", "Any language"),
            *language_options(project),
        ]

    def clean(self) -> dict[str, Any]:
        super().clean()
        given = self.cleaned_data
        if given.get("entry_test") or given.get("gold_rate"):
            self._keep_gold_for_tests()
        if given.get("buying") != AS_NEEDED:
            given["max_assignments_per_hit"] = None
        elif not self.errors:
            given["assignments_per_hit"] = FIRST_ANSWERS
            if given["average"] is None:
                self.add_error("average", "Give a budget.")
            elif (given["max_assignments_per_hit"] or 0) < given["average"]:
                self.add_error("max_assignments_per_hit", "This must be at least the budget.")
        return given

    def _keep_gold_for_tests(self) -> None:
        project, given = self.instance.project, self.cleaned_data
        self.clips = self.clips.exclude(gold__gt="")
        public = given.get("audience") != Batch.Audience.MEMBERS
        spare = gold_clips(project, for_visitors=public).count()
        if given.get("entry_test"):
            needed = WorkSettings.of(project).entry_clips
            if spare < needed:
                self.add_error(
                    "entry_test",
                    f"It needs {needed} gold clip{pluralize(needed)}, and the project has {spare}.",
                )
            spare -= needed
        if given.get("gold_rate") and spare < 1:
            self.add_error("gold_rate", "Give some more clips their gold first.")

    def quote(self) -> Quote:
        """The cost of the valid form's batch. This also sets that batch's budget."""
        batch, given = self.instance, self.cleaned_data
        clips = self.clips
        if given["recordings"]:
            clips = clips.filter(recording__in=given["recordings"])
        rows = list(clips.values_list("pk", "start", "end"))
        each = given["average"] if batch.max_assignments_per_hit else batch.assignments_per_hit
        batch.answer_budget = int(each * len(rows))
        batch.check_budget = checks_among(batch.answer_budget, batch.gold_rate)
        return Quote(
            clip_ids=[pk for pk, _, _ in rows],
            seconds=sum(end - start for _, start, end in rows),
            least_answers=batch.assignments_per_hit * len(rows),
            most_answers=batch.answer_budget + batch.check_budget,
            reward=batch.reward,
        )
