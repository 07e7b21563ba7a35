from testkit.site import text_clips


def test_a_batch_is_for_anyone_until_it_says_otherwise(project, api):
    text_clips(project, 1)
    batch = api("post", "batches").json()
    assert batch["audience"] == "anyone"
    changed = api("patch", f"batches/{batch['id']}", {"audience": "members"}).json()
    assert (changed["audience"], changed["state"]) == ("members", "open")
    assert api("patch", f"batches/{batch['id']}").status_code == 422


def test_a_batch_can_be_launched_for_members(project, api):
    text_clips(project, 1)
    assert api("post", "batches", {"audience": "members"}).json()["audience"] == "members"


def test_a_prolific_link_always_gets_a_screen_out_code(project, api):
    body = {"marketplace": "prolific", "completion_code": "C1"}
    made = api("post", "links", body).json()
    assert len(made["screen_out_code"]) == 8
    assert project.public_links.get().screen_out_code == made["screen_out_code"]
    assert api("post", "links", body | {"screen_out_code": ""}).status_code == 422
