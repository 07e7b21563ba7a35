"""feat.params: how a model's features are made from samples."""

import hashlib
import math
import re
from dataclasses import dataclass
from itertools import pairwise

from crowdscribe.engines.sphinx.acoustic.reader import require
from crowdscribe.errors import InputError

_YES_OR_NO = ("yes", "no")
_SWITCHES = ("remove_noise", "remove_dc", "round_filters", "unit_area", "varnorm")
# pocketsphinx takes any of its options from this file, even paths to read and to write.
_CHOICES = {
    **dict.fromkeys(_SWITCHES, _YES_OR_NO),
    "agc": ("none",),
    "cmn": ("batch", "none"),
    "doublebw": ("no",),
    "feat": ("1s_c_d_dd",),
    "frate": ("100",),
    "nfft": ("0", "256", "512", "1024", "2048"),
    "samprate": ("8000", "16000"),
    "transform": ("legacy", "dct", "htk"),
}
_RANGES = {
    "alpha": (0.0, 1.0),
    "ceplen": (1, 40),
    "lifter": (0, 100),
    "lowerf": (0.0, 2000.0),
    "ncep": (1, 40),
    "nfilt": (10, 80),
    "upperf": (2500.0, 8000.0),
    "wlen": (0.011, 0.064),
}
# These concern live audio or other programs, or would make results random.
_IGNORED = ("cmninit", "dither", "input_endian", "model", "remove_silence", "seed")
_DEFAULTS = {
    "ceplen": 13,
    "lifter": 0,
    "lowerf": 133.33334,
    "ncep": 13,
    "nfft": 0,
    "nfilt": 40,
    "samprate": 16000,
    "upperf": 6855.4976,
    "wlen": 0.025625,
}


@dataclass(frozen=True)
class FrontEnd:
    options: tuple[tuple[str, str], ...]

    def get(self, name: str) -> str | None:
        return dict(self.options).get(name)

    def number(self, name: str) -> float:
        return float(self.get(name) or _DEFAULTS[name])

    @property
    def filter_edges(self) -> list[float]:
        """In Hz. Filter n starts at edge n, peaks at the next, and ends at the one after."""
        low, high = 700 + self.number("lowerf"), 700 + self.number("upperf")
        steps = int(self.number("nfilt")) + 1
        return [low * (high / low) ** (step / steps) - 700 for step in range(steps + 1)]

    def with_filters(self, first: int, count: int, width: int, streams: int) -> "FrontEnd":
        """With a run of these filters, and `width` cepstral coefficients."""
        options = dict(self.options) | {
            "lowerf": f"{self.filter_edges[first]:.2f}",
            "upperf": f"{self.filter_edges[first + count + 1]:.2f}",
            "nfilt": str(count),
            "ncep": str(width),
            "ceplen": str(width),
        }
        if "svspec" in options:
            options["svspec"] = stream_ranges(streams, 3 * width // streams)
        return FrontEnd(tuple(sorted(options.items())))

    def to_bytes(self) -> bytes:
        return "".join(f"-{name} {value}\n" for name, value in self.options).encode()

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()


def stream_ranges(streams: int, length: int) -> str:
    """The -svspec of streams of equal length."""
    return "/".join(f"{n * length}-{(n + 1) * length - 1}" for n in range(streams))


def read_front_end(data: bytes) -> FrontEnd:
    tokens = re.sub("#.*", "", data.decode("utf-8-sig", errors="replace")).split()
    require(tokens and len(tokens) % 2 == 0, "it must hold pairs of -option and value")
    options = {"cmn": "batch"}
    for flag, value in zip(tokens[::2], tokens[1::2], strict=True):
        name = flag.removeprefix("-")
        if name not in _IGNORED:
            options[name] = _checked(name, value)
    front_end = FrontEnd(tuple(sorted(options.items())))
    _check_filters(front_end)
    return front_end


def _checked(name: str, value: str) -> str:
    if name == "cmn" and value in ("current", "live", "prior"):
        return "batch"  # Clips are whole, so their own mean is known.
    if name == "svspec":
        return value  # Checked against the Gaussians.
    if name in _CHOICES:
        value = {"true": "yes", "false": "no"}.get(value, value.removesuffix(".0"))
        allowed = " or ".join(_CHOICES[name])
        require(value in _CHOICES[name], f"-{name} must be {allowed}, not {value[:40]!r}")
        return value
    if name in _RANGES:
        low, high = _RANGES[name]
        pattern = "[0-9]{1,4}" if isinstance(low, int) else r"[0-9]{1,4}(\.[0-9]{1,12})?"
        require(
            re.fullmatch(pattern, value) and low <= float(value) <= high,
            f"-{name} must be from {low} to {high}, not {value[:40]!r}",
        )
        return value
    raise InputError(f"the option {'-' + name[:40]!r} is not supported")


def _check_filters(front_end: FrontEnd) -> None:
    number = front_end.number
    rate, filters = number("samprate"), int(number("nfilt"))
    window = int(number("wlen") * rate + 0.5)
    points = number("nfft") or 2 ** math.ceil(math.log2(window))
    require(points >= window, "-nfft is smaller than the window")
    require(number("upperf") <= rate / 2, "-upperf is above half the sample rate")
    require(number("ncep") == number("ceplen") <= filters, "-ncep, -ceplen and -nfilt disagree")
    bins = [round(edge * points / rate) for edge in front_end.filter_edges]
    require(all(a < b for a, b in pairwise(bins)), "-nfilt makes filters narrower than an FFT bin")
