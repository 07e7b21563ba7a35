import random
import subprocess

import pytest

from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.align.clips import align_clips
from crowdscribe.fusion.learning import learn_history
from crowdscribe.fusion.methods import fuse_clips
from crowdscribe.fusion.settings import Settings
from testkit.fusion_peers import read_ctm, sctk_command, write_ctms

ANCHORS = ["north", "south", "east", "west", "above", "below", "near", "far"]
RIVALS = [["cat", "hat", "bat", ""], ["mill", "pill", "hill", ""], ["tune", "dune", "june", ""]]


def unambiguous_answers(workers):
    """Each disputed word lies between words that everyone agrees on."""
    draw = random.Random(workers)
    return [
        Answer(
            f"clip{clip:02}",
            f"w{worker}",
            " ".join(
                f"{ANCHORS[2 * at]} {ANCHORS[2 * at + 1]} {draw.choice(rivals)}"
                for at, rivals in enumerate([*RIVALS, ["away from here"]])
            ),
            difficulty=draw.randint(1, 3),
            approval_rate=draw.random(),
        )
        for clip in range(40)
        for worker in range(workers)
    ]


def sctk_texts(folder, aligned, fused, options):
    """SCTK gives a tie to its first file, so the files follow our order of the answers."""
    clips = [
        list(zip(clip.words, (one.reliability for one in fused[clip.name].scores), strict=True))
        for clip in aligned.clips
    ]
    command = sctk_command(write_ctms(folder, clips), folder / "fused.ctm", options)
    subprocess.run(command, check=True, capture_output=True)
    return read_ctm(folder / "fused.ctm", len(clips))


@pytest.mark.parametrize("workers", [3, 4, 7])
def test_plain_rover_votes_as_sctk_does(program, tmp_path, workers):
    program("sctk")
    aligned = align_clips(unambiguous_answers(workers))
    fused = fuse_clips(aligned, Settings("rover"))
    theirs = sctk_texts(tmp_path, aligned, fused, ["-m", "meth1", "-a", "1"])
    assert [one.text for one in fused.values()] == theirs


@pytest.mark.parametrize(("alpha", "empty"), [(0, 0.7), (0.3, 0.5), (0.6, 0.2), (0.8, 0)])
@pytest.mark.parametrize("workers", [3, 7])
def test_weighted_rover_votes_as_sctks_avgconf_does(program, tmp_path, workers, alpha, empty):
    program("sctk")
    aligned = align_clips(unambiguous_answers(workers))
    settings = Settings("weighted", alpha=alpha, beta=0.7, empty_confidence=empty)
    fused = fuse_clips(aligned, settings, learn_history(aligned))
    theirs = sctk_texts(tmp_path, aligned, fused, ["-m", "avgconf", "-a", alpha, "-c", empty])
    assert [one.text for one in fused.values()] == theirs
    plain = fuse_clips(aligned, Settings("rover"))
    assert theirs != [one.text for one in plain.values()]
