"""Launching by budget or target, trials, audits, and what was gained. The drafts are made up."""

from decimal import Decimal

import pytest
from django.test import Client
from django.urls import reverse

from crowdscribe.apps.api.tokens import make_token
from crowdscribe.apps.exchange.imports.answer_rows import import_answers
from crowdscribe.apps.hits.models import Batch, Hit, WorkSettings
from crowdscribe.apps.hits.work.assignments import Response, claim, submit
from crowdscribe.apps.review.corrections import correct
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.draft import Draft
from testkit.drafted_clips import drafted_clips, written
from testkit.site import counters, run_jobs, transcriber

TEXT = "nous avons vu une grande maison au bord du lac"
SAID = TEXT.replace("lac", "parc")
SURE, UNSURE = written(TEXT), written(TEXT, lac=[0.7, "parc"])
DOUBTFUL = written(TEXT, lac=[0.3, "parc"], vu=[0.5, "eu"])
POOR = written(TEXT, **{word: [0.5] for word in TEXT.split()})
LAUNCH = reverse("new-batch", args=["talks"])


@pytest.fixture
def api(project):
    client = Client(headers={"Authorization": f"Bearer {make_token(project.owner, 'A script')}"})

    def call(path, body=None, status=None):
        address = f"/api/v1/projects/talks/{path}"
        if body is None:
            return client.get(address).json()
        reply = client.post(address, body, "application/json")
        assert reply.status_code in ([status] if status else [200, 201]), reply.text
        return reply.json()

    return call


def bought(batch_id):
    return list(
        Hit.objects.filter(batch=batch_id).order_by("pk").values_list("clip__name", "wanted")
    )


def type_all(project, *names, text=SAID):
    for name in names:
        person = transcriber(project, name)
        while turn := claim(person):
            submit(turn, Response(text))
    run_jobs()


def test_a_budget_buys_the_most_doubtful_clips_and_they_are_offered_first(project, api):
    drafted_clips(project, [SURE, UNSURE, DOUBTFUL, UNSURE])
    terms = {"kind": "settle", "reward": "0.02", "budget": "0.05"}
    quote = api("batches/quote", terms)
    assert (quote["clips"], quote["most_cost"], quote["left_out"]) == (2, "0.04", {"no_doubt": 1})
    assert quote["wer_after"] < quote["wer_now"]
    batch = api("batches", terms | {"agreed": quote["terms"]})
    assert bought(batch["id"]) == [("clip-2", 1), ("clip-1", 1)]
    assert claim(transcriber(project, "ana")).clip.name == "clip-2"


@pytest.mark.parametrize("budget", ["0", "0.2", "0.3", "0.44", "0.5", "9"])
def test_a_budget_is_never_passed_even_with_hidden_gold(project, api, budget):
    drafted_clips(project, [DOUBTFUL] * 6)
    project.clips.filter(name="clip-0").update(gold=SAID)
    quote = api("batches/quote", {"budget": budget, "gold_rate": 10})
    each = [Decimal("0.05") * (3 * clips + -(-clips // 3)) for clips in range(6)]
    assert Decimal(quote["most_cost"]) == max(cost for cost in each if cost <= Decimal(budget))


def test_a_target_buys_no_more_than_reaches_it(project, api):
    drafted_clips(project, [DOUBTFUL] * 8)
    everything = api("batches/quote", {"kind": "correct"})
    halfway = 50 * (everything["wer_now"] + everything["wer_after"])
    assert api("batches/quote", {"kind": "correct", "target_wer": halfway + 0.01})["clips"] == 4
    assert api("batches/quote", {"kind": "correct", "target_wer": 0})["misses_target"]
    assert "no clip" in api("batches", {"target_wer": 90}, 422)["detail"]


def test_a_draft_too_poor_to_help_is_typed_blind_at_the_pay_for_that(project, api):
    drafted_clips(project, [DOUBTFUL, POOR, None, Draft.of_text(TEXT)])
    launched = api("batches", {"kind": "settle", "reward": "0.03"})
    assert bought(launched["id"]) == [("clip-0", 1)]
    blind = Batch.objects.get(pk=launched["blind_batch_id"])
    assert (blind.kind, blind.reward) == ("blind", Decimal("0.1"))
    assert blind.instructions.startswith("Type every word")
    assert launched["instructions"].startswith("A machine has written")
    assert sorted(bought(blind.pk)) == [("clip-1", 3), ("clip-2", 3)]
    assert api("batches/quote", {"kind": "settle"})["left_out"] == {"no_confidences": 1}
    assert api("batches/quote", {"kind": "correct"})["clips"] == 2


def test_the_cap_refuses_both_batches_or_neither(project, api):
    drafted_clips(project, [DOUBTFUL, POOR])
    WorkSettings.objects.create(project=project, budget_cap="0.10")
    api("batches", {"kind": "correct"}, 422)
    assert not Batch.objects.exists()


def test_clips_from_a_trial_or_an_import_are_topped_up_by_a_later_launch(project, api):
    drafted_clips(project, [UNSURE, DOUBTFUL, SURE, SURE])
    given = [("clip-2", "a"), *(("clip-3", name) for name in "abc")]
    import_answers(project, [Answer(clip, name, SAID) for clip, name in given], {}, "old.csv")
    run_jobs()
    trial = api("batches", {"trial_clips": 1, "assignments_per_hit": 2})
    assert (trial["purpose"], bought(trial["id"])) == ("trial", [("clip-1", 2)])
    quote = api("batches/quote", {})
    assert (quote["most_answers"], quote["left_out"]) == (6, {"answered": 1})
    assert bought(api("batches", {})["id"]) == [("clip-0", 3), ("clip-1", 1), ("clip-2", 2)]
    type_all(project, "x", "y", "z")
    assert [clip.consensus.used for clip in project.clips.all()] == [3] * 4
    counters()


def test_buying_as_needed_can_start_from_one_answer_and_a_draft(project, api):
    drafted_clips(project, [SURE, POOR, SURE, SURE])
    batch = api("batches", {"buying": "as-needed", "average": "1.25"})
    assert batch["assignments_per_hit"] == 1
    person = transcriber(project, "ana")
    while turn := claim(person):
        submit(turn, Response("il y a un grand chien" if turn.clip.name == "clip-1" else TEXT))
    run_jobs()
    assert [wanted for _, wanted in bought(batch["id"])] == [1, 2, 1, 1]


def test_the_launch_page_plots_each_kind_and_says_what_that_rests_on(project, requester):
    drafted_clips(project, [DOUBTFUL] * 3)
    page = requester.get(f"{LAUNCH}?kind=settle").text
    assert page.count('<g class="kind') == 3
    assert "only on the machine's own confidence" in page
    assert "would not help" not in page


def test_it_says_so_if_people_would_not_help(project, requester, api):
    drafted_clips(project, [SURE] * 3)
    assert "People would not help here" in requester.get(LAUNCH).text
    assert not any(curve["helps"] for curve in api("spending/forecast", {})["curves"])


def test_an_audit_shows_up_a_machine_that_is_sure_and_wrong(project, api, requester):
    drafted_clips(project, [written(TEXT, lac=[0.9], une=[0.9])] * 12)
    before = api("spending/forecast", {})
    quote = api("audits/quote", {"clips": 6, "assignments_per_hit": 3})
    assert quote["most_cost"] == "0.90"
    assert "changed" in api("audits", {"clips": 7, "agreed": quote["terms"]}, 422)["detail"]
    assert api("audits", {"clips": 6, "assignments_per_hit": 3})["estimate"] is None
    assert "under way" in api("audits", {}, 422)["detail"]
    type_all(project, "a", "b", "c", text=SAID.replace("une", "la"))
    found = api("audits/latest")["estimate"]
    assert found["low"] < 0.2 < found["high"]
    after = api("spending/forecast", {})
    assert (before["basis"], after["basis"]) == ("machine", "audit")
    assert "rests on <a" in requester.get(LAUNCH).text
    assert api("batches/quote", {"assignments_per_hit": 4})["clips"] == 12


def test_known_clips_stay_in_the_sample_and_cost_nothing(project, api, requester):
    clips = drafted_clips(project, [SURE] * 2)
    project.clips.filter(pk=clips[0].pk).update(gold=SAID)
    correct(clips[1], SAID.replace("une", "la"), None)
    assert "for at most $0.20" in requester.get(reverse("spending", args=["talks"])).text
    form = {"clips": 30, "assignments_per_hit": 2, "reward": "0.05", "audience": "members"}
    page = requester.post(reverse("new-audit", args=["talks"]), form | {"agreed": "2 2 0.050"})
    assert "WER 15.0%" in requester.get(page.url).text
    assert counters() == [(0, 0, 0)] * 2


def test_the_sample_owes_nothing_to_doubt_or_gold(project, api):
    drafted_clips(project, [SURE, DOUBTFUL, POOR, SURE, None])
    project.clips.filter(name="clip-3").update(gold=SAID)
    drawn = set()
    while len(drawn) < 4 and Batch.objects.count() < 100:
        drawn.add(bought(api("audits", {"clips": 1})["batch_id"])[0][0])
        Hit.objects.update(wanted=0, places=0)
    assert drawn == {"clip-0", "clip-1", "clip-2", "clip-3"}


def test_afterwards_the_project_shows_what_was_spent_and_gained(project, api, requester):
    drafted_clips(project, [written(TEXT, lac=[0.3, "parc"])] * 2)
    api("batches", {})
    type_all(project, "a", "b", "c")
    found = api("spending")
    assert (found["spent"], found["answered_clips"]) == ("0.300", 2)
    assert found["draft_errors"] == pytest.approx(2, abs=0.4)
    assert found["errors"] < 0.5
    assert "$0.30" in requester.get(reverse("spending", args=["talks"])).text
