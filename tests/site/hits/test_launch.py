import pytest
from django.urls import reverse

from crowdscribe.apps.hits.models import Batch, Hit, WorkSettings
from testkit.site import text_clips

FORM = {
    "name": "First",
    "instructions": "Type it.",
    "buying": "fixed",
    "assignments_per_hit": 3,
    "max_assignments_per_hit": 7,
    "average": "3.5",
    "reward": "0.035",
    "time_limit_minutes": 5,
    "auto_approve_hours": 72,
    "min_approval_rate": 95,
    "gold_rate": 0,
    "questions": ["noise", "difficulty", "confidence", "language"],
}


@pytest.fixture
def post(project, requester):
    text_clips(project, 5)
    return lambda **changes: requester.post(reverse("new-batch", args=["talks"]), FORM | changes)


def test_the_cost_is_shown_before_anything_is_launched(post):
    page = post()
    assert "$0.525" in page.text
    assert not Batch.objects.exists()
    post(agreed=page.context["quote"].terms)
    assert list(Hit.objects.values_list("wanted", flat=True)) == [3] * 5


def test_a_cost_that_changed_is_shown_again(post):
    page = post(agreed=post().context["quote"].terms, reward="1")
    assert "$15.00" in page.text
    assert not Batch.objects.exists()


def test_a_second_click_on_launch_adds_nothing(post):
    terms = post().context["quote"].terms
    post(agreed=terms)
    post(agreed=terms)
    assert (Batch.objects.count(), Hit.objects.count()) == (1, 5)


def test_buying_as_needed_starts_at_two_and_never_budgets_over_the_average(post):
    post(buying="as-needed", agreed=post(buying="as-needed").context["quote"].terms)
    batch = Batch.objects.get()
    assert (batch.assignments_per_hit, batch.max_assignments_per_hit, batch.answer_budget) == (
        2,
        7,
        17,
    )


@pytest.mark.parametrize(
    "changes",
    [
        {"reward": "-1"},
        {"assignments_per_hit": 0},
        {"time_limit_minutes": 0},
        {"buying": "as-needed", "max_assignments_per_hit": 3},
        {"buying": "as-needed", "average": ""},
    ],
)
def test_impossible_terms_get_no_quote(post, changes):
    page = post(**changes)
    assert page.context["quote"] is None
    assert page.context["form"].errors


def test_the_caps_refusal_stands_beside_the_launch_button(project, post):
    WorkSettings.objects.create(project=project, budget_cap="0.10")
    page = post(agreed=post().context["quote"].terms)
    assert "past its cap of $0.10" in page.text.partition('id="cost"')[2]


def test_the_cost_names_the_public_links_that_would_open_the_batch(project, post):
    project.public_links.create(name="Old study", id_parameter="id")
    assert "Old study" in post().text
    page = post(audience="members")
    assert "Old study" not in page.text
    post(audience="members", agreed=page.context["quote"].terms)
    assert Batch.objects.get().audience == "members"
