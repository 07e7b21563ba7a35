"""The plot of WER against answers bought."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.figure import Figure


class Curves(NamedTuple):
    """Each has the WER at several numbers of answers a clip."""

    peer: Mapping[float, float]
    even: Mapping[float, float]
    bought: Mapping[float, float]


_STYLES = (
    {"label": "crowd-kit ROVER", "color": "#777777", "marker": "s"},
    {"label": "best, as many for every clip", "color": "#d97706", "marker": "^"},
    {"label": "best, with --budget", "color": "#1d4ed8", "marker": "o"},
)


def draw_curves(sets: Mapping[str, Curves], path: Path) -> None:
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    for axes, (name, curves) in zip(figure.subplots(1, len(sets)), sets.items(), strict=True):
        for curve, style in zip(curves, _STYLES, strict=True):
            axes.plot(list(curve), list(curve.values()), markersize=4, **style)
        axes.axhline(curves.peer[7], color=_STYLES[0]["color"], linestyle=":", linewidth=1)
        axes.set(title=name, xlabel="Answers bought for a clip, on average", ylim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("Mean WER of a clip (%)")
    figure.axes[0].legend(frameon=False, loc="lower left")
    # The same figures then give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
