from testkit.site import run_jobs, upload


def test_speakers_are_found_named_and_merged(project, api):
    for name in ("a.opus", "b.opus"):
        sent = api("post", "recordings", files={"file": upload(name), "speakers": 1}).json()
        assert (sent["cutting"], sent["speaker_count"]) == ("speakers", 1)
    run_jobs()
    first, second = api("get", "speakers").json()["items"]
    assert (first["name"], first["clip_count"], second["name"]) == ("Speaker 1", 3, "Speaker 2")
    assert api("get", f"speakers?recording_id={sent['id']}").json()["items"] == [second]
    assert api("patch", f"speakers/{first['id']}", {"name": "Ana"}).json()["name"] == "Ana"
    assert "Merge" in api("patch", f"speakers/{second['id']}", {"name": "Ana"}).text
    api("post", f"speakers/{second['id']}/merge", {"into": first["id"]})
    clip = first["sample_clip_ids"][0]
    assert api("put", f"clips/{clip}/speaker", {"name": "Bo"}).json()["speaker"] == "Bo"
    names = [one["speaker"] for one in api("get", "clips").json()["items"]]
    assert sorted(names) == ["Ana"] * 5 + ["Bo"]


def test_a_count_that_cannot_be_used_is_refused(project, api):
    for terms in ({"speakers": 0}, {"speakers": 2, "cutting": "pauses"}):
        refusal = api("post", "recordings", files={"file": upload("a.opus")} | terms)
        assert 400 <= refusal.status_code < 500 and "number of speakers" in refusal.text
    assert not project.recordings.exists()
