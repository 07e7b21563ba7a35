import json
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

from django.core.files.storage import default_storage
from django.db import connection

from crowdscribe.apps.common.storage import write_file
from crowdscribe.platform.backups import saving


def test_a_backup_is_of_one_moment_and_makes_no_writer_wait(
    transactional_db, project, tmp_path, monkeypatch
):
    def replace_the_recording(name):
        old = project.recordings.first()
        project.recordings.create(name=name, file=write_file(f"sounds/{name}", name.encode()))
        project.clips.create(name=name)
        if old:
            project.clips.filter(name=old.name).delete()
            old.delete()
            default_storage.delete(old.file.name)
        connection.close()

    def then_others_write(step):
        def disturbed(*arguments):
            result = step(*arguments)
            with ThreadPoolExecutor() as elsewhere:
                elsewhere.submit(replace_the_recording, f"talk-{next(numbers)}").result(30)
            return result

        return disturbed

    numbers = iter(range(1000))
    for step in ("_copy_new_files", "_copy_rows"):
        monkeypatch.setattr(saving, step, then_others_write(getattr(saving, step)))
    manifest = saving.save(tmp_path / "backup.zip")
    with ZipFile(tmp_path / "backup.zip") as archive:

        def only_row(table):
            columns, row = map(json.loads, archive.read(f"tables/{table}.jsonl").splitlines())
            return dict(zip(columns, row, strict=True))

        recording = only_row("corpus_recording")
        assert recording["name"] == only_row("corpus_clip")["name"] != project.clips.get().name
        assert recording["file"] in manifest["files"]
        assert archive.read(f"files/{recording['file']}").decode() == recording["name"]
