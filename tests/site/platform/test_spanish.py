import gettext
import shutil
import subprocess
import sys
from pathlib import Path

import polib

import crowdscribe
from crowdscribe.apps.hits.default_texts import CONSENT
from crowdscribe.apps.hits.work.assignments import claim
from testkit.site import launched, text_clips, transcriber

PACKAGE = Path(crowdscribe.__file__).parent
CATALOGUE = Path("locale/es/LC_MESSAGES/django.po")


def test_every_marked_string_has_its_spanish_in_the_compiled_catalogue(program, tmp_path):
    program("xgettext")
    copy = shutil.copytree(PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    command = [sys.executable, "-m", "django", "makemessages", "-l", "es", "--no-obsolete"]
    subprocess.run(
        command, cwd=copy, env={"PATH": str(Path(program("xgettext")).parent)}, check=True
    )
    entries = polib.pofile(copy / CATALOGUE)
    assert [entry.msgid for entry in entries if not entry.translated()] == []
    compiled = gettext.translation("django", PACKAGE / "locale", ["es"])
    for entry in entries:
        if entry.msgid_plural:
            assert compiled.ngettext(entry.msgid, entry.msgid_plural, 2) == entry.msgstr_plural[1]
        else:
            assert compiled.gettext(entry.msgid) == entry.msgstr


def test_a_spanish_browser_gets_the_workbench_in_spanish(project, as_user):
    launched(project, text_clips(project, 1))
    held = claim(transcriber(project, "a"))
    address, spanish = f"/projects/talks/work/{held.pk}/", {"Accept-Language": "es-MX"}
    page = as_user(held.transcriber.user).post(address, {"text": "hola"}, headers=spanish).text
    for words in ['lang="es"', "¿Qué se dice?", "Elige una opción.", "Francés"]:
        assert words in page


def test_a_spanish_project_starts_from_spanish_instructions_and_consent(project, requester):
    text_clips(project, 1)
    project.language = "es"
    project.save()
    assert "Escribe cada palabra" in requester.get("/projects/talks/batches/new/").text
    assert "Escucharás grabaciones" in requester.get("/projects/talks/links/new/").text


def test_only_an_unchanged_default_is_shown_in_the_readers_language(project, client):
    spanish = {"Accept-Language": "es"}
    link = project.public_links.create(id_parameter="id", consent=CONSENT)
    assert "Escucharás" in client.get(link.get_absolute_url(), headers=spanish).text
    client.post(link.get_absolute_url(), {"external_id": "a", "agreed": "on"}, headers=spanish)
    assert link.visits.get().consent.startswith("Escucharás")
    edited = project.public_links.create(id_parameter="id", consent=f"{CONSENT} Or not.")
    assert "You will listen" in client.get(edited.get_absolute_url(), headers=spanish).text
