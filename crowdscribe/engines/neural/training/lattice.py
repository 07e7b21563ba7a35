"""The transducer's loss (Xu et al., 2023), token by token, so that each can have a weight.

Keren et al., "Token-weighted RNN-T for learning from flawed data" (2024), has the weighting. Each
row is scored only near its token's time, which is about a tenth of the lattice.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

_SLACK = 3  # frames
_TINY = 1e-30


def bands_around(emissions: Sequence[int | None], frames: int) -> list[range]:
    """For each token and then the end, given the frames at which the base model emits them."""
    starts, stops = [0], [frames]
    for frame in emissions:
        starts.append(starts[-1] if frame is None else min(max(frame - _SLACK, 0), frames - 1))
    for frame in reversed(emissions):
        stops.append(stops[-1] if frame is None else min(frame + _SLACK + 1, frames))
    return list(map(range, starts, reversed(stops)))


def token_log_probs(
    bands: Sequence[range], token: Tensor, blank: Tensor, shares: Tensor, durations: Sequence[int]
) -> Tensor:
    """Each token's given those before it, and then the end's.

    The tensors have a row for each frame of each band: the probabilities of the band's token, of a
    blank, and of each duration.
    """
    frames, sizes = bands[-1].stop, list(map(len, bands))
    steps = torch.tensor(durations, device=token.device)
    goals = torch.tensor([at for band in bands for at in band], device=token.device)[:, None]
    nowhere = torch.zeros(len(goals), frames + max(durations), dtype=torch.double).to(token.device)
    shares = shares.double() + _TINY
    emitting = nowhere.scatter(1, goals + steps, shares * (token[:, None].double() + _TINY))
    waiting = shares * (blank[:, None].double() + _TINY) * (steps > 0)
    passing = nowhere.scatter(1, goals + steps, waiting)

    mass = torch.zeros_like(nowhere[0]).index_fill(0, goals[0], 1)
    totals: list[Tensor] = []
    rows = zip(bands, torch.split(emitting, sizes), torch.split(passing, sizes), strict=True)
    for band, emits, passes in rows:
        within = slice(band.start, band.stop)
        # What has arrived at a frame, and all that blanks carry there from earlier ones.
        reached = torch.linalg.solve_triangular(
            -passes[:, within].T, mass[within, None], upper=False, unitriangular=True
        )[:, 0]
        is_last = len(totals) == len(bands) - 1
        mass = reached @ (passes[:, frames, None] if is_last else emits[:, :frames])
        totals.append(mass.sum() + _TINY**9)
        mass = mass / totals[-1]
    return torch.stack(totals).log().float()
