"""Running SCTK's and crowd-kit's ROVER on the same answers as ours."""

import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from crowdscribe.formats.answer import Answer

# Each answer's words, and the confidence that SCTK is to give them.
ClipVotes = Sequence[tuple[Sequence[str], float]]

SCTK_BY_FREQUENCY = ("-m", "meth1", "-a", "1")
_NO_WORDS = "nowordsatall"  # SCTK aborts when a file lacks a clip


def plain_words(text: str) -> list[str]:
    """The normalisation of the CrowdSpeech baselines: lower case, without punctuation."""
    return re.sub(r"[^\w']|_", " ", text.lower().replace("’", "'")).split()


def plain_votes(answers: Sequence[Answer]) -> dict[str, ClipVotes]:
    votes: dict[str, list[tuple[list[str], float]]] = {}
    for answer in answers:
        votes.setdefault(answer.clip, []).append((plain_words(answer.text), 1.0))
    return dict(votes)


def write_ctms(folder: Path, clips: Sequence[ClipVotes]) -> list[Path]:
    """One file for each place in the clips' lists of answers."""
    paths = []
    for place, answers in enumerate(zip(*clips, strict=True)):
        lines = (
            f"{clip:06} A {at / 10:.1f} 0.1 {word} {confidence}\n"
            for clip, (words, confidence) in enumerate(answers)
            for at, word in enumerate(words or [_NO_WORDS])
        )
        paths.append(folder / f"answers-{place}.ctm")
        paths[-1].write_text("".join(lines), encoding="utf-8")
    return paths


def sctk_command(ctms: Sequence[Path], output: Path, options: Sequence[object]) -> list[str]:
    inputs = [part for path in ctms for part in ("-h", str(path), "ctm")]
    return ["sctk", "rover", *inputs, "-o", str(output), "-f", "0", *map(str, options)]


def read_ctm(path: Path, clip_count: int) -> list[str]:
    words: list[list[str]] = [[] for _ in range(clip_count)]
    for line in path.read_text(encoding="utf-8", errors="replace").splitlines():
        clip, _, _, _, word, *_ = line.split()
        if word != _NO_WORDS:
            words[int(clip)].append(word)
    return list(map(" ".join, words))


def sctk_rover(answers: Sequence[Answer]) -> dict[str, str]:
    """Every clip must have as many answers."""
    votes = plain_votes(answers)
    with tempfile.TemporaryDirectory() as name:
        fused = Path(name, "fused.ctm")
        ctms = write_ctms(Path(name), list(votes.values()))
        subprocess.run(
            sctk_command(ctms, fused, SCTK_BY_FREQUENCY), check=True, capture_output=True
        )
        return dict(zip(votes, read_ctm(fused, len(votes)), strict=True))


def crowd_kit_rover(answers: Sequence[Answer]) -> dict[str, str]:
    # Imported here, so that the tests can drive SCTK without the benchmarks' packages.
    import pandas
    from crowdkit.aggregation import ROVER

    table = pandas.DataFrame(
        [(one.clip, one.worker, " ".join(plain_words(one.text))) for one in answers],
        columns=["task", "worker", "text"],
    )
    return dict(ROVER(str.split, " ".join).fit_predict(table))
