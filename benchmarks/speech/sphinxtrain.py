"""SphinxTrain's global MLLR, from Debian's sphinxtrain, as the peer of our adaptation."""

import resource
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from crowdscribe.engines.interface import Utterance
from crowdscribe.engines.sphinx.acoustic.parameters import array_bytes
from crowdscribe.engines.sphinx.acoustic.phones import POSITION_LETTERS, Phones
from crowdscribe.engines.sphinx.features import cepstra
from crowdscribe.engines.sphinx.model import SphinxModel
from crowdscribe.engines.sphinx.pronunciation.dictionary import write_dictionary

PROGRAMS = Path("/usr/lib/sphinxtrain")


def solve_mllr(base: SphinxModel, utterances: Sequence[Utterance], folder: Path) -> float:
    """Write folder/mllr, and return the CPU seconds of `bw` and `mllr_solve`.

    They are given the same cepstra, words and pronunciations as we are.
    """
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "counts").mkdir(parents=True)
    _write_inputs(base, utterances, folder)
    began = _child_seconds()
    for program, arguments in {
        "bw": "-hmmdir model -moddeffn model/mdef -ts2cbfn .ptm. -feat 1s_c_d_dd -cmn current "
        "-svspec 0-12/13-25/26-38 -agc none -dictfn words.dict -ctlfn clips -lsnfn texts "
        "-cepdir . -accumdir counts",
        "mllr_solve": "-meanfn model/means -varfn model/variances -outmllrfn mllr -accumdir counts",
    }.items():
        command = [str(PROGRAMS / program), *arguments.split()]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return _child_seconds() - began


def _child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _write_inputs(base: SphinxModel, utterances: Sequence[Utterance], folder: Path) -> None:
    base.acoustic.write(folder / "model")
    (folder / "model/mdef").write_text("\n".join(_text_mdef(base.acoustic.phones)) + "\n")
    (folder / "model/mixture_weights").write_bytes(array_bytes(base.acoustic.mixtures))
    said = {word: base.lexicon.pronunciations(word) for one in utterances for word in one.words}
    write_dictionary(folder / "words.dict", {word: said[word] for word in said if said[word]})
    for number, utterance in enumerate(utterances):
        values = cepstra(base, utterance.sound).astype("<f4")
        (folder / f"{number}.mfc").write_bytes(np.int32(values.size).tobytes() + values.tobytes())
    (folder / "clips").write_text("".join(f"{number}\n" for number in range(len(utterances))))
    texts = (f"<s> {' '.join(one.words)} </s> ({n})\n" for n, one in enumerate(utterances))
    (folder / "texts").write_text("".join(texts), encoding="utf-8")


def _text_mdef(phones: Phones) -> Iterable[str]:
    names, count = phones.names, len(phones.names)
    yield from ("0.3", f"{count} n_base", f"{len(phones.triphones)} n_tri")
    yield f"{len(phones.senones) * (phones.states + 1)} n_state_map"
    yield from (f"{phones.senone_count} n_tied_state", f"{count * phones.states} n_tied_ci_state")
    yield f"{phones.transition_matrix.max() + 1} n_tied_tmat"
    contexts = [
        f"{name} - - - {'filler' if filler else 'n/a'}"
        for name, filler in zip(names, phones.fillers, strict=True)
    ] + [
        f"{names[base]} {names[left]} {names[right]} {POSITION_LETTERS[position]} n/a"
        for position, base, left, right in phones.triphones.tolist()
    ]
    rows = zip(contexts, phones.transition_matrix.tolist(), phones.senones.tolist(), strict=True)
    for context, matrix, senones in rows:
        yield f"{context} {matrix} {' '.join(map(str, senones))} N"
