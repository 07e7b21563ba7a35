"""Commands whose files may not grow, and a backup that is stopped."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from zipfile import ZipFile

import pytest

from testkit.services import wait_until
from tests.stack.test_stored_data import VERSIONS, unpacked

# The limit is below the 32 kB that SQLite needs to share its log.
LIMITED = """
import resource
from crowdscribe.cli.main import main

resource.setrlimit(resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
main()
"""
# The backup itself goes to another disk, so the limit ends once the database is open.
ONLY_THE_SITE_LIMITED = LIMITED.replace(
    "main()",
    """
import zipfile

def unlimited(*arguments, open_zip=zipfile.ZipFile.__init__, **options):
    resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    open_zip(*arguments, **options)

zipfile.ZipFile.__init__ = unlimited
main()
""",
)


def test_import_says_in_one_line_that_the_disk_is_full(tmp_path):
    site = unpacked(VERSIONS[-1], tmp_path)
    (table := tmp_path / "answers.tsv").write_text("clip\tworker\ttext\na\tb\tc\n")
    site.launch = [sys.executable, "-B", "-c", LIMITED]
    result = site.run("import", "talks", table, check=False)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    assert "the disk is full" in result.stderr


def test_a_backup_reads_a_full_folder_with_what_is_only_in_the_log(tmp_path):
    site = unpacked(VERSIONS[-1], tmp_path)
    path = site.data_dir / "database.sqlite3"
    log = path.with_name(f"{path.name}-wal")
    with closing(sqlite3.connect(path)) as database:
        with database:
            database.execute("UPDATE accounts_project SET name = 'Only in the log'")
        as_after_a_kill = {file: file.read_bytes() for file in (path, log)}
    for file, content in as_after_a_kill.items():
        file.write_bytes(content)
    site.launch = [sys.executable, "-B", "-c", ONLY_THE_SITE_LIMITED]
    site.run("backup", tmp_path / "site.zip")
    with ZipFile(tmp_path / "site.zip") as archive:
        assert b"Only in the log" in archive.read("tables/accounts_project.jsonl")


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_backup_leaves_no_copy(tmp_path, stop):
    site = unpacked(VERSIONS[-1], tmp_path)
    os.mkfifo(endless := site.data_dir / "files" / "zz-endless")
    command = [*site.launch, "backup", tmp_path / "backups" / "site.zip"]
    with subprocess.Popen(command, env=site.environment()) as backup:
        writers = []

        def is_reading_it():
            with suppress(OSError):
                writers.append(os.open(endless, os.O_WRONLY | os.O_NONBLOCK))
            return writers

        try:
            wait_until(is_reading_it, "the backup to reach its last file")
        finally:
            backup.send_signal(stop)
    os.close(writers[0])
    assert list((tmp_path / "backups").iterdir()) == []
