from crowdscribe.apps.corpus.models import Cutting
from crowdscribe.apps.corpus.recordings import add_recording
from testkit.site import run_jobs, upload


def test_a_draft_attaches_to_the_recording_that_is_named(project, api):
    project.language = "fr"  # No model serves it.
    project.save()
    for name in ("one.opus", "two.opus"):
        add_recording(project, upload(name), Cutting.WHOLE)
    run_jobs()

    def bring(recording):
        file = upload("one.ctm", b"one 1 1 0.5 bonjour 0.8\n")
        return api("post", "imports", files={"table": file, "recording": recording})

    assert "recording" in bring("three").json()["fields"]
    started = bring("two").json()
    run_jobs()
    drafts = api("get", f"imports/{started['id']}").json()["summary"]["drafts"]
    assert (drafts["recordings"], drafts["words"], drafts["clips_added"]) == (["two"], 1, 0)
    assert project.clips.get(draft__text="bonjour").name == "two"
