from tests.api.rows import one_of_everything


def test_experiments_and_recordings_are_renamed_and_an_experiment_deleted(project, api):
    ids = one_of_everything(project)
    experiment = f"experiments/{ids['experiment_id']}"
    for path in (experiment, f"recordings/{ids['recording_id']}"):
        assert api("patch", path, {"name": ""}).status_code == 422
        assert api("patch", path, {"name": "Lunes"}).status_code == 200
        assert api("get", path).json()["name"] == "Lunes"
    assert [api("delete", experiment).status_code for _ in range(2)] == [204, 404]


def test_only_imported_clips_are_deleted_and_all_only_when_asked(project, api):
    recording = project.recordings.create(name="talk", cutting="whole")
    cut = project.clips.create(name="a cut", recording=recording)
    one, *_ = (project.clips.create(name=name) for name in ("one", "a1", "a2", "b"))
    assert [api("delete", f"clips/{clip.pk}").status_code for clip in (cut, one)] == [422, 204]
    assert api("delete", "imported-clips").status_code == 422
    assert api("delete", "imported-clips?starting_with=a").json() == {"clips": 2}
    assert api("delete", "imported-clips?starting_with=").json() == {"clips": 1}
    assert project.clips.get() == cut
