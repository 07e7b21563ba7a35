"""What the pay and review pages do, a script can."""

from decimal import Decimal

from crowdscribe.apps.hits.recruiting.transcribers import start_visit
from crowdscribe.apps.hits.work.assignments import amend
from crowdscribe.apps.review.pay.ledger import give_bonus
from testkit.site import answer, body, launched, response, text_clips, transcriber


def test_a_decision_on_a_version_that_has_changed_is_refused(project, api):
    launched(project, text_clips(project, 1))
    given = answer(transcriber(project, "ana"))

    def as_read_now():
        versions = {one["id"]: one["version"] for one in api("get", "review").json()["items"]}
        return {"decision": "approve", "answer_ids": [given.pk], "versions": versions}

    stale = as_read_now()
    amend(given, response("something else"))
    refusal = api("post", "review", stale)
    assert refusal.status_code == 422 and "This answer has changed" in refusal.json()["detail"]
    assert api("post", "review", as_read_now()).json() == {"changed": 1}


def test_a_payout_lists_a_file_for_each_study(project, api):
    assert api("patch", "settings", {"currency": "GBP"}).json()["currency"] == "GBP"
    link = project.public_links.create(name="Study", marketplace="prolific")
    for letter in "ab":
        person = start_visit(link, letter * 24, f"study-{letter}").transcriber
        give_bonus(person, Decimal(2), "Thanks", "key", None)
    payout = api("post", "payouts", {"form": "prolific"}).json()
    assert (payout["currency"], payout["cents"]) == ("GBP", 400)
    assert payout["files"][1] == {"study": "study-b", "people": 1, "cents": 200, "by_hand": 1}
    file = api("get", f"payouts/{payout['id']}/file?study=study-b")
    assert body(file) == b"b" * 24 + b",2.00\n"
    assert api("patch", "settings", {"currency": "USD"}).status_code == 422
