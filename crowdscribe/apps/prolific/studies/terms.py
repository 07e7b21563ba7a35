"""What a study offers: the requester's form, and the same as Prolific takes it."""

import math
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_UP, Decimal
from typing import Any, Self

from django import forms
from django.conf import settings
from django.db.models import F, Sum
from django.utils.html import linebreaks

from crowdscribe.apps.accounts.currencies import format_money
from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.hits.batches.scatter import people_needed
from crowdscribe.apps.hits.models import Batch, Marketplace, PublicLink
from crowdscribe.apps.hits.recruiting import prolific
from crowdscribe.apps.hits.recruiting.link_form import preset_link
from crowdscribe.apps.prolific.models import Account, Study

# Guesses, for a requester who gives no time: typing takes this many times a clip's length.
TYPING_TIME = 6
MINUTES_TO_BEGIN = 2
CENT = Decimal("0.01")
DESCRIPTION = (
    "You will listen to short clips of speech, and type or correct what is said. "
    "You need headphones or speakers, and a keyboard."
)


@dataclass(frozen=True)
class Work:
    """What people are wanted for."""

    clips: int
    seconds: float
    answers: int
    people: int  # at least

    @classmethod
    def left_in(cls, batch: Batch) -> Self:
        hits = batch.hits.filter(places__gt=0).order_by("pk")
        places = dict(hits.values_list("clip", "places"))
        seconds = hits.aggregate(all=Sum(F("clip__end") - F("clip__start"), default=0))["all"]
        people = max(places.values(), default=0)
        if batch.scatter != Batch.Scatter.OFF:
            people = people_needed(batch.scatter_share, places)
        return cls(len(places), seconds, sum(places.values()), people)


class StudyForm(forms.Form):
    title = forms.CharField(max_length=100, initial="Transcribe short clips of speech")
    description = forms.CharField(
        max_length=5000,
        initial=DESCRIPTION,
        widget=forms.Textarea({"rows": 3, "dir": "auto"}),
        help_text="Anyone on Prolific may read the title and this.",
    )
    clips_per_visit = forms.IntegerField(
        label="Clips for each person", min_value=1, max_value=1000, initial=20
    )
    places = forms.IntegerField(
        label="People",
        min_value=1,
        max_value=10_000,
        required=False,
        help_text="Left empty, enough for the work.",
    )
    minutes = forms.IntegerField(
        label="Minutes for a visit",
        min_value=1,
        max_value=600,
        required=False,
        help_text="Left empty, a guess from the clips' length.",
    )
    reward = forms.DecimalField(
        label="Reward for a visit",
        min_value=CENT,
        max_value=1000,
        decimal_places=2,
        required=False,
        help_text="Left empty, Prolific's least for that time. Answers' rewards come on top.",
    )
    screen_out_reward = forms.DecimalField(
        label="Reward for someone who is turned away",
        min_value=CENT,
        max_value=1000,
        decimal_places=2,
        required=False,
        help_text="Only some workspaces may set one. Left empty, they are paid for a visit.",
    )

    def __init__(self, project: Project, work: Work | None, data: Any, prefix: str = "") -> None:
        super().__init__(data, prefix=prefix, use_required_attribute=False)
        self.project, self.work = project, work

    def clean(self) -> dict[str, Any]:
        given, work = self.cleaned_data, self.work
        if self.errors or work is None:
            return given
        if not work.clips:
            raise forms.ValidationError("No clip is waiting for an answer.")
        # Scattering may leave each person fewer clips than they would be paid for.
        share = math.ceil(work.answers / max(work.people, 1))
        each = given["clips_per_visit"] = min(given["clips_per_visit"], work.clips, share)
        given["places"] = given["places"] or max(math.ceil(work.answers / each), work.people)
        typing = each * TYPING_TIME * work.seconds / work.clips / 60
        given["minutes"] = given["minutes"] or math.ceil(typing) + MINUTES_TO_BEGIN
        currency = self.project.currency
        hourly = prolific.HOURLY_FLOORS[currency]
        least = (Decimal(hourly) * given["minutes"] / 60).quantize(CENT, ROUND_UP)
        given["reward"] = given["reward"] or least
        if given["reward"] < least:
            floor, rate = format_money(least, currency), format_money(hourly, currency)
            self.add_error("reward", f"Give at least {floor}: Prolific's floor is {rate} an hour.")
        elif (given["screen_out_reward"] or 0) >= given["reward"]:
            self.add_error("screen_out_reward", "It must be less than the reward for a visit.")
        return given

    def study(self, batches: Sequence[Batch]) -> Study:
        """Neither it nor its link is saved."""
        given = self.cleaned_data
        link = preset_link(self.project, Marketplace.PROLIFIC)
        link.name, link.clips_per_visit = f"Prolific: {batches[0]}"[:100], given["clips_per_visit"]
        link.completion_code = secrets.token_hex(5).upper()
        link.completion_url = prolific.return_address(link.completion_code)
        turned_away = given["screen_out_reward"]
        return Study(
            project=self.project,
            link=link,
            reward_cents=int(given["reward"] / CENT),
            screen_out_cents=int(turned_away / CENT) if turned_away else None,
            **{name: given[name] for name in ("title", "description", "places", "minutes")},
        )


def for_prolific(study: Study) -> dict[str, Any]:
    terms = {
        "name": study.title,
        "internal_name": study.internal_name,
        "description": linebreaks(study.description, autoescape=True).replace("<br>", " "),
        "external_study_url": settings.PUBLIC_URL + study.link.study_address,
        "prolific_id_option": "url_parameters",
        "total_available_places": study.places,
        "estimated_completion_time": study.minutes,
        "reward": study.reward_cents,
        "peripheral_requirements": ["audio"],
        "completion_codes": _codes(study, study.link),
    }
    place = Account.objects.filter(project=study.project).exclude(remote_project="").first()
    return terms | ({"project": place.remote_project} if place else {})


def _codes(study: Study, link: PublicLink) -> list[dict[str, Any]]:
    """A code can be passed on, so it approves nobody by itself."""
    review: dict[str, Any] = {"action": "MANUALLY_REVIEW"}
    screen_out = review
    if study.screen_out_cents:
        screen_out = {
            "action": "FIXED_SCREEN_OUT_PAYMENT",
            "fixed_screen_out_reward": study.screen_out_cents,
            "slots": study.places,
        }
    return [
        {"code": link.completion_code, "code_type": "COMPLETED", "actions": [review]},
        {"code": link.screen_out_code, "code_type": "SCREENED_OUT", "actions": [screen_out]},
    ]
