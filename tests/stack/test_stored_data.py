"""Data that earlier versions stored: opened in place, backed up, restored and moved."""

import json
import sqlite3
import tarfile
import zipfile
from contextlib import closing

import pytest
from django.core import signing
from django.utils.crypto import salted_hmac

from testkit.deployment import ROOT, Site
from testkit.site import rows_of

VERSIONS = sorted(path.parent for path in ROOT.glob("tests/stored/*/data.tar.xz"))


def unpacked(version, folder):
    site = Site(folder)
    with tarfile.open(version / "data.tar.xz") as archive:
        archive.extractall(site.data_dir, filter="data")
    return site


def assert_whole(site, version):
    found = site.call("tests.stack.contents:meaning")
    for part, rows in json.loads((version / "contents.json").read_text()).items():
        # A later version may add columns.
        assert rows and [{key: row[key] for key in rows[0]} for row in found[part]] == rows, part


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_a_data_folder_of_any_version_opens_whole(version, tmp_path):
    assert_whole(unpacked(version, tmp_path), version)


def test_the_first_releases_machine_text_becomes_a_draft_and_its_job_goes_on(tmp_path):
    site = unpacked(VERSIONS[0], tmp_path)
    with closing(sqlite3.connect(site.data_dir / "database.sqlite3")) as database, database:
        database.execute("UPDATE corpus_clip SET machine_text = 'as heard' WHERE id = 1")
        database.execute("UPDATE corpus_clip SET machine_text = '' WHERE id = 2")
        database.execute(
            "UPDATE jobs_job SET kind = 'corpus.transcribe_recording', status = 'waiting', "
            """arguments = '{"recording_id": 1, "models": {}}' WHERE id = 1"""
        )
    table = site.run("export", "talks", "--content=machine", "--format=tsv", "-o-").stdout
    assert [row["text"] for row in rows_of(table.encode())] == ["as heard", ""]
    with closing(sqlite3.connect(site.data_dir / "database.sqlite3")) as database:
        kind, arguments = database.execute("SELECT kind, arguments FROM jobs_job").fetchone()
    assert (kind, json.loads(arguments)) == ("corpus.draft", {"recording_id": 1, "asked": False})


LINKS = {
    "/join/{}/": "SELECT token FROM accounts_invitation",
    "/take-part/{}/": "SELECT token FROM hits_publiclink",
    "/visit/{}/": "SELECT token FROM hits_visit",
    "/live/watch/{}/": "SELECT viewer_token FROM captioning_event",
    "/live/type/{}/": "SELECT typist_token FROM captioning_event",
}


def sign_in_as_the_first_release_did(database, key, name):
    query = "SELECT id, password FROM accounts_user WHERE username = ?"
    pk, password = database.execute(query, [name]).fetchone()
    salt = "django.contrib.auth.models.AbstractBaseUser.get_session_auth_hash"
    content = {
        "_auth_user_id": str(pk),
        "_auth_user_backend": "crowdscribe.accounts.sessions.Backend",
        "_auth_user_hash": salted_hmac(salt, password, key, algorithm="sha256").hexdigest(),
    }
    data = signing.dumps(content, key, "django.contrib.sessions.SessionStore", compress=True)
    cookie = "k7" * 16
    database.execute("INSERT INTO django_session VALUES (?, ?, '2999-01-01 00:00')", [cookie, data])
    return cookie


@pytest.mark.parametrize("restored", [False, True])
def test_the_first_releases_links_and_sessions_work_and_leave_the_database(tmp_path, restored):
    site = unpacked(VERSIONS[0], tmp_path / "old")
    (site.data_dir / "secret-key").write_text(key := "an old site's key")
    with closing(sqlite3.connect(site.data_dir / "database.sqlite3")) as database, database:
        database.execute("UPDATE accounts_invitation SET expires_at = '2999-01-01'")
        tokens = {path: database.execute(query).fetchone()[0] for path, query in LINKS.items()}
        cookie = sign_in_as_the_first_release_did(database, key, "ana")
        database.execute("ANALYZE")  # As its restore did. Some builds then keep sample values.
    if restored:
        site.run("backup", tmp_path / "old.zip")
        site = Site(tmp_path / "new")
        site.run("restore", tmp_path / "old.zip")
    paths = [path.format(token) for path, token in tokens.items()]
    statuses, shown, user = site.call("tests.stack.contents:links", paths, cookie)
    assert user == "ana"
    assert set(statuses) <= {200, 302}
    assert tokens["/join/{}/"] in shown and tokens["/take-part/{}/"] in shown
    stored = b"".join(file.read_bytes() for file in site.data_dir.glob("database.*"))
    assert [path for path, token in tokens.items() if token.encode() in stored] == []
    assert cookie.encode() not in stored


def test_a_site_moves_to_postgresql_and_s3_and_back_unchanged(postgresql, s3, tmp_path):
    first = unpacked(VERSIONS[0], tmp_path / "first")
    first.run("backup", tmp_path / "first.zip")  # Of the old tables, since it does not migrate.
    original = first.call("tests.stack.contents:raw")
    moved = Site(tmp_path / "moved", postgresql.for_new_site() | s3.for_new_site())
    moved.run("reset-password", "nobody", check=False)  # It has been started, but never used.
    moved.run("restore", tmp_path / "first.zip")
    moved.run("backup", tmp_path / "moved.zip")
    assert_whole(moved, VERSIONS[0])  # It adds rows too, so the sequences must be right.
    back = Site(tmp_path / "back")
    back.run("restore", tmp_path / "moved.zip")
    assert back.call("tests.stack.contents:raw") == original
    assert (back.data_dir / "secret-key").read_text() == (first.data_dir / "secret-key").read_text()
    assert back.run("reset-password", "ana").stdout.startswith(f"http://127.0.0.1:{back.port}/pass")
    assert (tmp_path / "moved.zip").stat().st_mode & 0o077 == 0


def test_a_restore_that_would_lose_or_garble_data_is_refused_in_one_line(tmp_path):
    used, new = unpacked(VERSIONS[-1], tmp_path / "used"), Site(tmp_path / "new")
    backup = tmp_path / "backup.zip"
    used.run("backup", backup)
    content = bytearray(backup.read_bytes())
    with zipfile.ZipFile(backup) as archive:
        content[archive.getinfo("tables/hits_assignment.jsonl").header_offset + 150] ^= 0xFF
    (tmp_path / "damaged.zip").write_bytes(content)
    with closing(sqlite3.connect(used.data_dir / "database.sqlite3")) as database, database:
        refusals = {"already has data": used.run("restore", backup, check=False)}
        (table := tmp_path / "answers.tsv").write_text("clip\tworker\ttext\n")
        refusals["another kind of file"] = used.run("backup", table, check=False)
        database.execute(
            "INSERT INTO django_migrations VALUES (NULL, 'hits', '9999_x', '2099-01-01')"
        )
    refusals["newer version"] = used.run("export", "talks", "--format=tsv", "-ox", check=False)
    refusals["is damaged"] = new.run("restore", tmp_path / "damaged.zip", check=False)
    for cause, result in refusals.items():
        assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
        assert cause in result.stderr
    new.run("restore", backup)
