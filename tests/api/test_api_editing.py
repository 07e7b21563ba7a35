from testkit.long_recording import conversation


def test_a_script_can_do_what_the_editor_does(api, project):
    path = f"recordings/{conversation(project, 'Visit').pk}"
    first, second, _ = api("get", f"{path}/lines").json()["items"]
    (doubt,) = api("get", f"clips/{first['id']}/marks").json()["doubts"]
    text = first["text"].replace("worked", doubt["options"][1]["text"])
    typed = {"clip_id": first["id"], "base": first["text"], "text": text}
    assert api("post", "texts", {"texts": [typed]}).json()[0]["outcome"] == "saved"
    assert api("post", "texts/find", {"words": "walked"}).json()["times"] == 1
    (replaced,) = api("post", "texts/replace", {"words": "brought", "new": "bought"}).json()

    def seen(*lines):
        return [{"clip_id": line["id"], "text": line["text"]} for line in lines]

    both = seen(first | {"text": text}, second | {"text": replaced["after"]})
    joined = api("post", f"{path}/join", {"clips": both}).json()
    halves = api("post", f"{path}/split", seen(*joined["new"])[0] | {"seconds": 3.7}).json()
    assert [line["text"] for line in halves["new"]] == [text, replaced["after"]]
    api("post", f"{path}/swap", {"clips": seen(*halves["new"]), "back": [joined["new"][0]["id"]]})
    times = {"start": 0, "end": 7.5}
    (line,) = api("post", f"{path}/retime", seen(*joined["new"])[0] | times).json()["new"]
    speaker = {"clip_id": line["id"], "was": "Doctor", "name": "Nurse"}
    api("post", f"{path}/clip-speakers", {"clips": [speaker]})
    listed = api("get", f"{path}/lines?limit=1").json()
    assert listed["items"] == [line | times | {"speaker": "Nurse"}] and listed["count"] == 2
    assert api("get", f"clips/{first['id']}").json()["replaced"]
