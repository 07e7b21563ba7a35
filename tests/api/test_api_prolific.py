from crowdscribe.apps.review import decisions
from testkit.prolific_stand_in import TOKEN
from testkit.site import launched, text_clips
from tests.site.prolific.conftest import prolific  # noqa: F401
from tests.site.prolific.steps import finished_visit, look


def test_a_script_recruits_and_pays(project, api, prolific):  # noqa: F811
    studies = f"batches/{launched(project, text_clips(project, 2)).pk}/studies"
    assert "no Prolific token" in api("post", studies).json()["detail"]
    assert api("put", "prolific", {"token": TOKEN}).json() == {"connected": True, "obstacle": None}
    study = f"studies/{api('post', studies, {'clips_per_visit': 1}).json()['id']}"
    row = look(project.studies.get())
    draft = api("get", study).json()
    assert (draft["state"], draft["places"], draft["reward_cents"]) == ("draft", 6, 40)
    api("post", f"{study}/publish", {"agreed_cents": draft["price_cents"]})
    submission, answer = finished_visit(prolific, look(row))
    decisions.approve(answer.pk)
    payout = api("post", "payouts", {"form": "prolific"}).json()
    api("post", f"payouts/{payout['id']}/payments", {"study": payout["files"][0]["study"]})
    payment = look(project.bonus_payments.get())
    [priced] = api("get", "payments").json()["items"]
    api("post", f"payments/{payment.pk}/confirm", {"agreed_cents": priced["total_cents"]})
    assert api("delete", "prolific").status_code == 422
    api("post", f"{study}/stop")
    assert (look(payment).state, api("get", study).json()["state"]) == ("paid", "ended")
    assert prolific.bonuses[row.remote_id] == {submission["participant"]: 5}
    assert api("delete", f"payments/{payment.pk}").status_code == 422
    assert api("delete", "prolific").status_code == 204
