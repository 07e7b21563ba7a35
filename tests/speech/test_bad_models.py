import contextlib
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pocketsphinx import get_model_path

from crowdscribe.engines.sphinx.acoustic.mdef import mdef_bytes, read_mdef
from crowdscribe.engines.sphinx.acoustic.model import parse_acoustic_model, read_acoustic_model
from crowdscribe.engines.sphinx.acoustic.parameters import array_bytes, gaussian_bytes
from crowdscribe.engines.sphinx.model import load_model
from crowdscribe.errors import InputError

BINARY_FILES = ["mdef", "means", "variances", "sendump", "transition_matrices"]
DECODE_EACH_FOLDER = """
import pathlib, random, sys
from pocketsphinx import Decoder
for folder in pathlib.Path(sys.argv[1]).iterdir():
    decoder = Decoder(hmm=str(folder), dict=None, lm=None, loglevel="FATAL")
    decoder.set_align_text("<sil>")
    decoder.start_utt()
    decoder.process_raw(random.Random(0).randbytes(8000), full_utt=True)
    decoder.end_utt()
"""


@given(st.sampled_from(BINARY_FILES), st.floats(0, 0.9999))
def test_a_file_cut_short_anywhere_is_named(toy_model, name, share):
    files = toy_model().acoustic.to_files()
    files[name] = files[name][: int(share * len(files[name]))]
    with pytest.raises(InputError, match=f"^model/{name}: "):
        parse_acoustic_model(files, Path("model"))


@given(st.data())
def test_a_mangled_text_mdef_is_read_or_refused(real_data, data):
    text = (real_data / "models" / "an4-continuous" / "mdef").read_bytes()
    start = data.draw(st.integers(0, len(text)))
    inserted = data.draw(st.sampled_from([b"", b"-1", b"\n", b" N", b"9" * 30, b"\xff", b"SIL"]))
    end = data.draw(st.sampled_from([start, start + 1, start + 9, len(text)]))
    with contextlib.suppress(InputError):
        phones = read_mdef(text[:start] + inserted + text[end:])
        assert np.array_equal(read_mdef(mdef_bytes(phones)).senones, phones.senones)


def test_pocketsphinx_survives_every_mangled_model_that_we_accept(toy_model, tmp_path):
    random = np.random.default_rng(0)
    originals = [toy_model(tied).acoustic.to_files() for tied in (True, False)]
    for trial in range(1500):
        files = dict(originals[trial % 2])
        name = random.choice(sorted(files))
        data = bytearray(files[name])
        for position in random.integers(0, len(data) if name == "mdef" else min(len(data), 90), 2):
            data[position] = random.choice([0, 1, 255, ord("9"), random.integers(256)])
        try:
            model = parse_acoustic_model({**files, name: bytes(data)}, Path("model"))
        except InputError:
            continue
        model.write(tmp_path / model.fingerprint)
    assert len(list(tmp_path.iterdir())) > 50
    result = subprocess.run(
        [sys.executable, "-c", DECODE_EACH_FOLDER, tmp_path], capture_output=True
    )
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("feat.params", b"-logfn notes.txt", "'-logfn' is not supported"),
        ("feat.params", b"-feat s2_4x", "-feat must be 1s_c_d_dd"),
        ("feat.params", b"-samprate 8000", "above half the sample rate"),
        ("feat.params", b"-nfilt 80 -upperf 2500", "narrower than an FFT bin"),
        ("feat.params", b"-nfilt 25", "need -svspec 0-12/13-25/26-38"),
        ("noisedict", b"<s> SIL\n[COUGH] +COUGH+\n", "line 2"),
        ("means", gaussian_bytes(np.full((3, 3, 4, 13), np.nan)), "not finite"),
        ("means", gaussian_bytes(np.ones((1, 3, 4, 13))), "semi-continuous"),
        ("variances", gaussian_bytes(np.ones((3, 3, 8, 13))), "sizes differ"),
        ("transition_matrices", array_bytes(np.ones((3, 3, 4))), "not left-to-right"),
        ("feature_transform", array_bytes(np.eye(39)[None]), "one stream"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_is_named_with_its_cause(toy_model, name, data, cause):
    with pytest.raises(InputError, match=f"^model/{name}: .*{cause}"):
        parse_acoustic_model({**toy_model().acoustic.to_files(), name: data}, Path("model"))


def test_one_changed_number_fails_the_checksum(tmp_path):
    folder = shutil.copytree(get_model_path("en-us/en-us"), tmp_path / "acoustic")
    data = bytearray((folder / "means").read_bytes())
    data[400_000] ^= 1
    (folder / "means").write_bytes(data)
    with pytest.raises(InputError, match=r"means: .*checksum"):
        read_acoustic_model(folder)


@pytest.mark.parametrize(
    ("name", "text"), [("words.dict", "a Q\n"), ("language.lm.bin", "Trie"), ("acoustic/mdef", "")]
)
def test_every_part_of_a_folder_is_checked(toy_model, tmp_path, name, text):
    toy_model().save(tmp_path)
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=name):
        load_model(tmp_path, "xx")
