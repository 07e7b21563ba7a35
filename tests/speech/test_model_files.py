import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pocketsphinx import Decoder, get_model_path

from crowdscribe.engines.sphinx.acoustic.mdef import mdef_bytes, read_mdef
from crowdscribe.engines.sphinx.acoustic.model import read_acoustic_model
from crowdscribe.engines.sphinx.acoustic.parameters import array_bytes, read_array
from crowdscribe.engines.sphinx.model import load_model
from crowdscribe.errors import InputError


def aligned_states(folder, utterance):
    decoder = Decoder(hmm=str(folder), lm=None, bestpath=False, loglevel="FATAL")
    for prepare in (
        lambda: decoder.set_align_text(" ".join(utterance.words)),
        decoder.set_alignment,
    ):
        prepare()
        decoder.reinit_feat()
        decoder.start_utt()
        decoder.process_raw(utterance.sound.tobytes(), full_utt=True)
        decoder.end_utt()
    return [(one.name, one.start, one.score) for one in decoder.get_alignment().states()]


def shifted(model):
    return replace(model, acoustic=replace(model.acoustic, means=model.acoustic.means + 1))


def test_pocketsphinx_scores_our_copy_exactly_as_the_original(english, sentences, tmp_path):
    english.acoustic.write(tmp_path)
    original = aligned_states(get_model_path("en-us/en-us"), sentences[0])
    assert len(original) > 90
    assert aligned_states(tmp_path, sentences[0]) == original


@pytest.mark.parametrize("tied", [True, False])
def test_a_saved_model_loads_with_the_same_fingerprint(toy_model, tmp_path, tied):
    model = toy_model(tied)
    model.save(tmp_path / "model")
    assert load_model(tmp_path / "model", "xx").fingerprint == model.fingerprint
    assert shifted(model).fingerprint != model.fingerprint


def test_the_text_and_binary_forms_of_an_mdef_agree(toy_model):
    rows = [
        "A - - - n/a 0",
        "B - - - n/a 1",
        "SIL - - - filler 2",
        "A SIL B b n/a 0",
        "B A A e n/a 1",
    ]
    senones = itertools.count()
    text = "0.3\n3 n_base\n2 n_tri\n20 n_state_map\n15 n_tied_state\n9 n_tied_ci_state\n"
    text += "3 n_tied_tmat\n# a comment\n"
    text += "".join(f"{row} {next(senones)} {next(senones)} {next(senones)} N\r\n" for row in rows)
    assert mdef_bytes(read_mdef(text.encode())) == mdef_bytes(toy_model().acoustic.phones)


def test_a_tied_model_may_have_mixture_weights_in_place_of_a_sendump(toy_model, tmp_path):
    acoustic = toy_model().acoustic
    acoustic.write(tmp_path)
    (tmp_path / "sendump").unlink()
    (tmp_path / "mixture_weights").write_bytes(array_bytes(acoustic.mixtures * 500))
    assert np.allclose(read_acoustic_model(tmp_path).mixtures, acoustic.mixtures, rtol=0.11)


def test_big_endian_parameters_read_the_same():
    values = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    header, mark, body = array_bytes(values).partition(b"endhdr\n")
    swapped = np.frombuffer(body, np.uint32).byteswap().tobytes()
    assert np.array_equal(read_array(header + mark + swapped), values)


def test_stored_changes_rebuild_the_model_and_refuse_another_base(english, toy_model):
    adapted = shifted(english)
    changes = adapted.changes_from(english)
    assert len(changes) < sum(map(len, adapted.acoustic.to_files().values())) / 8
    assert english.with_changes(changes).fingerprint == adapted.fingerprint
    with pytest.raises(InputError, match="another base model"):
        toy_model().with_changes(changes)
    with pytest.raises(InputError, match="damaged"):
        english.with_changes(changes[:-100])


def test_saving_replaces_its_own_folder_but_never_other_files(toy_model, tmp_path):
    folder = tmp_path / "model"
    toy_model().save(folder)
    shifted(load_model(folder, "xx")).save(folder)
    assert load_model(folder, "xx").fingerprint == shifted(toy_model()).fingerprint
    (folder / "acoustic" / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        toy_model().save(folder)
    assert (folder / "acoustic" / "notes.txt").read_text() == "mine"
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.parametrize(("name", "tied"), [("es-ptm/acoustic", True), ("an4-continuous", False)])
def test_other_peoples_models_survive_a_round_trip(real_data, tmp_path, name, tied):
    acoustic = read_acoustic_model(Path(real_data, "models", name))
    acoustic.write(tmp_path)
    assert acoustic.is_tied == tied
    assert read_acoustic_model(tmp_path).fingerprint == acoustic.fingerprint
