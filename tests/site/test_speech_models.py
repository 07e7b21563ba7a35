import io
import zipfile

import pytest
from django.urls import reverse

from crowdscribe.corpus.model_parts import load, zip_of
from crowdscribe.corpus.speech_models import base_models
from crowdscribe.speech.model import load_model, save_model
from tests.site.helpers import run_jobs, upload


@pytest.fixture(scope="module")
def files():
    archive = zipfile.ZipFile(io.BytesIO(zip_of(lambda folder: save_model(load_model(), folder))))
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
        ({"../outside": b"x"}, "points outside"),
    ],
)
def test_a_faulty_model_is_refused_with_its_cause(project, files, register, changes, cause):
    error = register(files | changes)
    assert error.startswith("model.zip: ") and cause in error
    assert "fr" not in base_models(project)
