"""The form that launches a batch."""

from decimal import Decimal
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, Q
from django.template.defaultfilters import pluralize

from crowdscribe.apps.accounts.currencies import smallest_sum
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import Recording
from crowdscribe.apps.hits.batches.gold import gold_clips
from crowdscribe.apps.hits.batches.lifecycle import unlaunched
from crowdscribe.apps.hits.batches.scatter import usual_scatter
from crowdscribe.apps.hits.default_texts import INSTRUCTIONS, REVIEW_INSTRUCTIONS, for_project
from crowdscribe.apps.hits.models import KINDS, MAX_ASSIGNMENTS, QUESTIONS, Batch, WorkSettings
from crowdscribe.apps.hits.work.forms import language_options
from crowdscribe.apps.spending.audits import usual_reward
from crowdscribe.apps.spending.parts import Part
from crowdscribe.apps.spending.quotes import MILL, Terms
from crowdscribe.fusion.buying.budget import FIRST_ANSWERS
from crowdscribe.fusion.buying.curve import EFFORT
from crowdscribe.fusion.reviewing.doubts import Kind

FIXED, AS_NEEDED = "fixed", "as-needed"
USUAL_BLIND_ANSWERS = 3
MOST_REWARD = Decimal("99999.999")


class BatchForm(forms.ModelForm[Batch]):
    recruiting = False  # A public link is about to be made for it.

    kind = forms.ChoiceField(choices=KINDS, required=False, widget=forms.HiddenInput)
    budget = forms.DecimalField(
        min_value=0,
        max_digits=12,
        decimal_places=3,
        required=False,
        help_text="The most that this launch may cost.",
    )
    target_wer = forms.FloatField(
        label="Target WER, in percent",
        min_value=0,
        max_value=100,
        required=False,
        help_text="5 is an accuracy of 95%.",
    )
    trial_clips = forms.IntegerField(
        label="Clips for a trial",
        min_value=1,
        max_value=1000,
        required=False,
        help_text="They can be launched again later.",
    )
    blind_reward = forms.DecimalField(
        label="Reward for a clip that is typed blind",
        min_value=0,
        max_digits=8,
        decimal_places=3,
        required=False,
        help_text="Left empty, it is in proportion to the work.",
    )
    blind_assignments = forms.IntegerField(
        label="Answers for a clip that is typed blind",
        initial=USUAL_BLIND_ANSWERS,
        min_value=1,
        max_value=MAX_ASSIGNMENTS,
        required=False,
    )
    recordings: "forms.ModelMultipleChoiceField[Recording]" = forms.ModelMultipleChoiceField(
        queryset=None,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="With none ticked, every clip that is not in a batch yet is launched.",
    )
    part_start = forms.FloatField(
        label="From, in seconds",
        min_value=0,
        required=False,
        help_text="Of the one recording that is ticked. A clip counts by its middle.",
    )
    part_end = forms.FloatField(label="To, in seconds", min_value=0, required=False)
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
        min_value=1,
        max_value=MAX_ASSIGNMENTS,
        decimal_places=2,
        required=False,
        help_text=f"Where every clip has a draft, a budget under {FIRST_ANSWERS} starts with 1.",
    )
    questions = forms.MultipleChoiceField(
        label="Questions about each clip",
        choices=QUESTIONS,
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "choices"}),
    )
    scatter = forms.ChoiceField(
        label="Scatter each recording",
        choices=[("", "If the public may take it"), *Batch.Scatter.choices],
        required=False,
        help_text="Nobody then gets neighbouring clips, or much of one recording.",
    )
    native_language = forms.ChoiceField(label="Only native speakers of", required=False)

    class Meta:
        model = Batch
        fields = [
            "name",
            "audience",
            "scatter_share",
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

    def __init__(self, project: Project, kind: Kind, data: Any, part: Part | None = None) -> None:
        self.hit_kind = kind
        initial = {
            "kind": kind.value,
            "name": f"Batch {project.batches.count() + 1}",
            "max_assignments_per_hit": 7,
            "instructions": for_project(
                INSTRUCTIONS if kind == Kind.BLIND else REVIEW_INSTRUCTIONS, project
            ),
        }
        super().__init__(data, instance=_usual_batch(project, kind), initial=initial)
        self.part = part
        if part:
            self.initial.update(
                recordings=[part.recording.pk], part_start=part.start, part_end=part.end
            )
        self.fields["audience"].required = False  # Left out, it takes the model's default.
        self.fields["scatter_share"].required = False
        self.fields["reward"].label = f"Reward per answer, in {project.currency}"
        self.fields["budget"].label = f"Budget, in {project.currency}"
        if smallest_sum(project.currency) > Batch().reward:  # It suits dollars, not yen.
            self.initial["reward"] = None
        self.clips = unlaunched(project, kind)
        self.has_clips = unlaunched(project).exists()
        field = self.fields["recordings"]
        assert isinstance(field, forms.ModelMultipleChoiceField)
        has_clips = Exists(self.clips.filter(recording=OuterRef("pk")))
        offered = has_clips | Q(pk=part.recording.pk if part else 0)
        field.queryset = project.recordings.filter(offered).order_by("name")
        self.fields["native_language"].choices = [  # type: ignore[attr-defined]
            ("", "Any language"),
            *language_options(project),
        ]

    def clean(self) -> dict[str, Any]:
        super().clean()
        given = self.cleaned_data
        self._clean_part(given)
        given["scatter_share"] = given.get("scatter_share") or self.instance.scatter_share
        if given.get("entry_test") or given.get("gold_rate"):
            self._check_gold_for_tests()
        if self.hit_kind != Kind.BLIND:
            self._clean_review(given)
        if given.get("buying") != AS_NEEDED:
            given["max_assignments_per_hit"] = None
        elif not self.errors:
            given["assignments_per_hit"] = min(int(given["average"] or 1), FIRST_ANSWERS)
            if given["average"] is None:
                self.add_error("average", "Give a budget.")
            elif given["average"] < FIRST_ANSWERS and self._lacks_a_draft():
                self.add_error("average", f"Give at least {FIRST_ANSWERS}: a clip has no draft.")
            elif (given["max_assignments_per_hit"] or 0) < given["average"]:
                self.add_error("max_assignments_per_hit", "This must be at least the budget.")
        return given

    def _clean_part(self, given: dict[str, Any]) -> None:
        start, end = given.get("part_start"), given.get("part_end")
        if start is None and end is None:
            self.part = None
        elif len(given.get("recordings", ())) != 1:
            self.add_error("part_start", "Tick the one recording that these times are in.")
        elif end is None or end <= (start or 0):
            self.add_error("part_end", "Give a time after the start.")
        else:
            self.part = Part(given["recordings"][0], start or 0, end)

    def _lacks_a_draft(self) -> bool:
        clips, recordings = self.clips.filter(draft=None), self.cleaned_data["recordings"]
        clips = self.part.among(clips) if self.part else clips
        return (clips.filter(recording__in=recordings) if recordings else clips).exists()

    def _clean_review(self, given: dict[str, Any]) -> None:
        if given.get("buying") == AS_NEEDED:
            self.add_error("buying", "Only clips that are typed blind can be bought as needed.")
        if given.get("blind_reward") is None and "reward" in given:
            in_proportion = given["reward"] / Decimal(EFFORT[self.hit_kind])
            given["blind_reward"] = min(in_proportion.quantize(MILL), MOST_REWARD)
        given["blind_assignments"] = given.get("blind_assignments") or USUAL_BLIND_ANSWERS

    def _check_gold_for_tests(self) -> None:
        project, given = self.instance.project, self.cleaned_data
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

    def terms(self) -> Terms:
        """Those of the form as it opens, unless it is valid."""
        if not self.is_valid():
            usual = _usual_batch(self.instance.project, self.hit_kind)
            blind = usual_reward(usual.project)
            return Terms(
                usual, usual.assignments_per_hit, blind, USUAL_BLIND_ANSWERS, part=self.part
            )
        batch, given = self.instance, self.cleaned_data
        batch.scatter = given["scatter"] or usual_scatter(batch, self.recruiting)
        each = float(
            given["average"] if batch.max_assignments_per_hit else batch.assignments_per_hit
        )
        blind_reward, blind_answers = batch.reward, each
        if self.hit_kind != Kind.BLIND:
            blind_reward, blind_answers = given["blind_reward"], given["blind_assignments"]
        return Terms(
            batch,
            each,
            blind_reward,
            blind_answers,
            list(given["recordings"]),
            given["budget"],
            None if given["target_wer"] is None else given["target_wer"] / 100,
            given["trial_clips"],
            self.part,
        )


def _usual_batch(project: Project, kind: Kind) -> Batch:
    reward = (usual_reward(project) * Decimal(EFFORT[kind])).quantize(MILL).normalize()
    batch = Batch(project=project, kind=kind, reward=reward)
    if kind != Kind.BLIND:
        batch.assignments_per_hit, batch.questions = 1, []
    return batch
