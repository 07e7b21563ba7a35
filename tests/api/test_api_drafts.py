from testkit.site import run_jobs, spoken_clips
from testkit.toy_engine import use_toy_engine


def test_clips_are_drafted_read_and_weighed(api, project, monkeypatch, settings):
    use_toy_engine(monkeypatch, lambda model, clip: "Twelve ~pears.")
    settings.DRAFTING_MODEL = "sphinx"
    clip = spoken_clips(project)[0]
    assert api("get", f"clips/{clip.pk}/draft").status_code == 404
    assert api("get", "quality").json()["expected_wer"] is None
    assert api("post", "imported-clips/transcribe").status_code == 202
    run_jobs()
    draft = api("get", f"clips/{clip.pk}/draft").json()
    assert draft["words"][1]["rivals"] == [{"text": "", "chance": 0.3}] and draft["revision"]
    assert (
        api("put", f"clips/{clip.pk}/correction", {"text": "Pears."}).json()["unchecked"] is False
    )
    left = api("get", "clips?only=unchecked").json()["items"]
    assert [one["machine_text"] for one in left] == ["Twelve pears."] * 2
    quality = api("get", "quality").json()
    assert (quality["clips"], quality["unchecked"], quality["doubtful"]) == (3, 2, 0)


def test_a_requester_chooses_the_model_for_a_language(api, settings):
    settings.DRAFTING_MODEL = ""
    assert api("get", "drafting").json()[0]["model"].startswith("nvidia/parakeet")
    for choice, model in [("openai/whisper-base",) * 2, ("sphinx",) * 2, ("off", None)]:
        chosen = api("put", "drafting", {"language": "en", "choice": choice}).json()
        assert chosen == {"language": "en", "choice": choice, "model": model}
    for body in [{"language": "fr", "choice": "off"}, {"language": "en", "choice": "a/b"}]:
        assert 400 <= api("put", "drafting", body).status_code < 500
    assert api("get", "drafting").json()[0]["choice"] == "off"
