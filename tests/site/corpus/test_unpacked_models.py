"""A deletion reaches the copies of models on machines that did not run it."""

import os

from django.core.files.storage import default_storage

from crowdscribe.apps.corpus.speech_models.stored_files import store_file, zip_of
from crowdscribe.apps.corpus.speech_models.unpacked import forget_deleted, unpacked


def test_a_machine_drops_its_copy_of_a_deleted_model_and_keeps_the_others(
    project, settings, tmp_path
):
    settings.MODEL_CACHE_DIR = cache = tmp_path / "unpacked-models"
    forget_deleted()  # before there is any
    gone, kept = (
        store_file(project, zip_of(lambda folder, said=said: (folder / "words").write_text(said)))
        for said in ("a secret", "harmless")
    )
    copies = [unpacked(gone), unpacked(kept)]
    for name in ("from-an-earlier-version", "tmp-abandoned", "tmp-being-unpacked"):
        (cache / name).mkdir()
    os.utime(cache / "tmp-abandoned", (0, 0))
    default_storage.delete(gone)
    forget_deleted()
    assert {path.stem for path in cache.iterdir()} == {copies[1].name, "tmp-being-unpacked"}
    assert (copies[1] / "words").read_text() == "harmless"
