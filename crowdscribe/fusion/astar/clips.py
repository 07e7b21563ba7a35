"""The A* aligner and its vote, applied to a block of whole transcripts."""

from dataclasses import replace

import numpy as np

from crowdscribe.engines.english import english_trigrams
from crowdscribe.fusion.align.ballots import Ballots, Floats, Indices, starts
from crowdscribe.fusion.astar.vote import fuse_by_astar

_LEAST_WEIGHT = 0.01  # so that an answer which is all there is can still win


def vote_by_astar(ballots: Ballots, answer_weights: Floats) -> tuple[Ballots, Indices]:
    """The same answers in the slots that A* finds, and each slot's winner."""
    language_model = english_trigrams() if ballots.language == "en" else None
    weights = np.split(np.maximum(answer_weights, _LEAST_WEIGHT), starts(ballots.answer_counts)[1:])
    clips, chosen = [], []
    for clip, own in zip(ballots.clips, weights, strict=True):
        columns = fuse_by_astar(clip.words, weights=own.tolist(), language_model=language_model)
        rows = [[column.words[row] or "" for column in columns] for row in range(len(clip.words))]
        clips.append(replace(clip, rows=rows))
        chosen += [column.winner or "" for column in columns]
    realigned = Ballots(clips)
    return realigned, realigned.candidates_of(chosen)
