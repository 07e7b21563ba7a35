import contextlib
import io
import tempfile
import zipfile
from pathlib import Path

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from crowdscribe.apps.common.storage import files_under
from crowdscribe.apps.corpus.speech_models.archives import add_model
from crowdscribe.apps.corpus.speech_models.choice import base_models
from crowdscribe.apps.corpus.speech_models.stored_files import ModelFiles, load, store_file, zip_of
from crowdscribe.apps.corpus.speech_models.upload import unpack
from crowdscribe.apps.erasure.copies import delete_experiments
from crowdscribe.apps.experiments.deletion import delete_unused_files
from crowdscribe.engines.sphinx.language_model.trie_file import MAGIC
from crowdscribe.engines.sphinx.model import load_model
from crowdscribe.errors import InputError
from testkit.site import run_jobs, upload


@pytest.fixture(scope="module")
def files():
    archive = zipfile.ZipFile(io.BytesIO(zip_of(lambda folder: load_model().save(folder))))
    files = {f"my model/{name}": archive.read(name) for name in archive.namelist()}
    return files | {"my model/words.dict": b"hola OW L AA\n"}


@pytest.fixture
def register(project, requester):
    project.other_languages = ["fr"]
    project.save()

    def post(members):
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        form = {"language": "fr", "archive": upload("model.zip", content.getvalue())}
        requester.post(reverse("models", args=["talks"]), form)
        run_jobs()
        return project.speech_models.get().job.error

    return post


def test_a_checked_model_serves_its_language(project, files, register):
    assert register(files | {"__MACOSX/my model/._words.dict": b"\0"}) == ""
    assert load(base_models(project)["fr"]).lexicon.pronunciations("hola") == (("OW", "L", "AA"),)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"my model/acoustic/means": b"s3\nendhdr\n"}, "means"),
        ({"my model/words.dict": b"hola NOSUCHPHONE\n"}, "NOSUCHPHONE"),
        ({"second.dict": b"a AH\n"}, "more than one dictionary"),
        ({"my model/acoustic/feat.params": b"-lda /etc/hostname"}, "'-lda' is not supported"),
        ({"words.lm": b"\\data\\\nngram 1=9\n"}, "words.lm"),
        ({"/outside": b"x"}, "points outside"),
        ({"../outside": b"x"}, "points outside"),
    ],
)
def test_a_faulty_model_is_refused_with_its_cause_and_leaves_no_files(
    project, files, register, settings, changes, cause
):
    error = register(files | changes)
    assert error.startswith("model.zip: ") and cause in error
    assert "fr" not in base_models(project)
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_pocketsphinx_gets_only_files_that_we_wrote(project, files, register, settings):
    arpa = b"a note\n\\data\\\nngram 1=3\n\\1-grams:\n-1 <s>\n-1 </s>\n-1 hola\n\\end\\\n"
    words = b";; a stranger's note\nhola OW L AA\n"
    assert register(files | {"my model/words.dict": words, "es.arpa": arpa}) == ""
    model = load(base_models(project)["fr"])
    assert model.language_model.read_bytes().startswith(MAGIC)
    assert model.dictionary.read_text() == "hola OW L AA\n"
    assert len([path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]) == 1


def test_a_link_in_an_archive_is_not_followed(files, register, tmp_path):
    (tmp_path / "private.dict").write_text("secret S IY K R AH T\n")
    link = zipfile.ZipInfo("my model/words.dict")
    link.external_attr = 0o120777 << 16
    others = {name: data for name, data in files.items() if name != link.filename}
    error = register(others | {link: str(tmp_path / "private.dict")})
    assert "words.dict" in error and "secret" not in error


def test_removing_a_model_before_its_check_deletes_the_upload(project, requester, settings):
    stored = add_model(project, upload("model.zip", b"not yet looked at"), "en")
    requester.post(reverse("remove-model", args=["talks", stored.pk]))
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), max_size=4), st.integers(0, 9))
def test_a_mangled_archive_unpacks_inside_its_folder_or_gives_a_message(changes, cut):
    data = bytearray(zip_of(lambda f: [(f / name).write_text("text " * 9) for name in ("a", "bé")]))
    for position, value in changes:
        data[position % len(data)] = value
    with tempfile.TemporaryDirectory() as scratch:
        with contextlib.suppress(InputError):
            unpack(io.BytesIO(data[: len(data) - cut // 8]), "model.zip", Path(scratch, "inside"))
        assert {path.name for path in Path(scratch).iterdir()} <= {"inside"}


@pytest.mark.parametrize("as_first_stored", [False, True])
def test_deleting_experiments_files_leaves_those_of_a_base_model(
    project, files, register, as_first_stored
):
    assert register(files) == ""
    base = base_models(project)["fr"]
    if as_first_stored:
        project.speech_models.update(parts=["fr", base.base, "", ""])
    for delete in (delete_experiments, delete_unused_files().enqueue):
        store_file(project, b"an adapted model's changes")
        delete(project)
        run_jobs()
        assert list(files_under(project.file_name("models"))) == [base.base]
    assert base_models(project)["fr"] == base


def test_a_model_of_an_unknown_engine_is_refused_by_name():
    with pytest.raises(InputError, match="needs the engine 'later'"):
        load(ModelFiles("later", "en"))
