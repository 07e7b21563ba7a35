"""Charts as SVG. Positions are percentages, so that text keeps its size on any screen."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from django import template

register = template.Library()

MOST_DOTS = 1000


class Axis:
    """Round ticks that cover a range."""

    def __init__(self, low: float, high: float) -> None:
        rough = (high - low or abs(high) or 1) / 4
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= rough)
        first = math.floor(low / step + 1e-9)
        last = max(math.ceil(high / step - 1e-9), first + 1)
        self.values = [number * step for number in range(first, last + 1)]

    def place(self, value: float, *, downwards: bool = False) -> str:
        share = (value - self.values[0]) / (self.values[-1] - self.values[0])
        return f"{1 - share if downwards else share:.2%}"

    def ticks(self, *, downwards: bool = False) -> list[tuple[str, str]]:
        return [(self.place(value, downwards=downwards), f"{value:g}") for value in self.values]


@register.inclusion_tag("parts/bar_chart.html")
def bar_chart(rows: Sequence[Sequence[Any]], title: str, places: int = 1) -> dict[str, Any]:
    """A row is a label and a value, and perhaps the two ends of its interval."""
    axis = Axis(0, max((max(row[1:]) for row in rows), default=1))
    bars = [
        {
            "label": label,
            "value": f"{value:,.{places}f}",
            "width": axis.place(value),
            "interval": [axis.place(end) for end in interval],
        }
        for label, value, *interval in rows
    ]
    return {"title": title, "bars": bars}


@register.inclusion_tag("parts/histogram.html")
def histogram(shares: Sequence[float], edges: Sequence[float], title: str) -> dict[str, Any]:
    """Each bin starts at its edge. The scale is always the whole, so that several compare."""
    up, width = Axis(0, 100), 1 / len(shares)
    columns = [
        {
            "x": f"{(number + 0.05) * width:.2%}",
            "y": up.place(100 * share, downwards=True),
            "height": up.place(100 * share),
            "text": f"From {edge:g}: {share:.0%}",
        }
        for number, (edge, share) in enumerate(zip(edges, shares, strict=True))
    ]
    return {
        "title": title,
        "columns": columns,
        "width": f"{0.9 * width:.2%}",
        "x_ticks": [(f"{number * width:.2%}", f"{edge:g}") for number, edge in enumerate(edges)],
        "y_ticks": up.ticks(downwards=True),
    }


@register.inclusion_tag("parts/line_chart.html")
def line_chart(
    points: Sequence[Sequence[float]],
    title: str,
    x_label: str,
    chosen: float | None = None,
    places: int = 1,
) -> dict[str, Any]:
    xs, ys = zip(*points, strict=True)
    across, up = Axis(min(xs), max(xs)), Axis(min(ys), max(ys))
    counted = all(isinstance(x, int) for x in xs)  # There is no half a step or round.
    dots = [
        {
            "x": across.place(x),
            "y": up.place(y, downwards=True),
            "text": f"{x if counted else format(x, '.3g')}: {y:.{places}f}",
            "chosen": x == chosen,
        }
        for x, y in points
    ]
    return {
        "title": title,
        "x_label": x_label,
        "dots": dots,
        "lines": list(pairwise(dots)),
        "x_ticks": [tick for tick in across.ticks() if not counted or tick[1].isdecimal()],
        "y_ticks": up.ticks(downwards=True),
    }


@register.inclusion_tag("parts/cost_chart.html")
def cost_chart(
    kinds: Sequence[dict[str, Any]], current: str, chosen: Sequence[float] | None, currency: str
) -> dict[str, Any]:
    """Each kind of HIT has its `points` of cost and WER. `chosen` is one more, to be ringed."""
    costs, wers = zip(*(point for kind in kinds for point in kind["points"]), strict=True)
    across, up = Axis(0, max(*costs, chosen[0] if chosen else 0)), Axis(0, 100 * max(wers))

    def place(point: Sequence[float]) -> tuple[str, str]:
        return across.place(point[0]), up.place(100 * point[1], downwards=True)

    lines = [
        kind
        | {
            "current": kind["kind"] == current,
            "steps": list(pairwise(map(place, kind["points"]))),
            "end": place(last := kind["points"][-1]),
            "text": f"from {kind['points'][0][1]:.1%} to {last[1]:.1%}, for {last[0]:,.2f}",
        }
        for kind in kinds
    ]
    return {
        "lines": lines,
        "chosen": place(chosen) if chosen else None,
        "currency": currency,
        "x_label": f"Cost, in {currency}",
        "x_ticks": across.ticks(),
        "y_ticks": up.ticks(downwards=True),
    }


@register.inclusion_tag("parts/scatter_chart.html")
def scatter_chart(points: Sequence[Sequence[float]], title: str, x_label: str) -> dict[str, Any]:
    """The highest fiftieth is left out: a few far points would flatten all the others."""
    kept = sorted(points, key=lambda point: point[1])[: len(points) - len(points) // 50]
    across, up = Axis(0, max(x for x, _ in kept)), Axis(0, kept[-1][1])
    shown = kept[:: len(kept) // MOST_DOTS + 1]
    return {
        "title": title,
        "x_label": x_label,
        "dots": [(across.place(x), up.place(y, downwards=True)) for x, y in shown],
        "x_ticks": across.ticks(),
        "y_ticks": up.ticks(downwards=True),
    }
