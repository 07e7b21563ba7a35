"""Arrays of parameters: means, variances, weights, transitions and feature transforms."""

import math

import numpy as np

from crowdscribe.audio.samples import Floats
from crowdscribe.engines.sphinx.acoustic.reader import Reader, int32_bytes, require

_BYTE_ORDER_MARK = 0x11223344
_END_OF_HEADER = b"endhdr\n"

# A tied model's weights are bytes: code q stands for exp(-q * _WEIGHT_STEP).
_WEIGHT_STEP = 1024 * math.log(1.0001)
_LARGEST_WEIGHT_CODE = 159
_WEIGHT_OF_CODE = np.exp(-_WEIGHT_STEP * np.arange(256)).astype(np.float32)
_WEIGHT_FLOOR = 1e-7


def read_array(data: bytes) -> Floats:
    """A three-dimensional array: mixture_weights, transition_matrices or feature_transform."""
    reader = _open(data)
    return _values(reader, reader.integers(3))


def array_bytes(values: Floats, version: str = "1.0") -> bytes:
    return _file(version, values.shape, values)


def read_gaussians(data: bytes) -> Floats:
    """Means or variances, as [codebook, stream, Gaussian, dimension]."""
    reader = _open(data)
    codebooks, streams, gaussians = reader.integers(3)
    lengths = set(reader.integers(streams))
    require(len(lengths) == 1, "only streams of equal length are supported")
    return _values(reader, [codebooks, streams, gaussians, *lengths])


def gaussian_bytes(values: Floats) -> bytes:
    codebooks, streams, gaussians, length = values.shape
    return _file("1.0", (codebooks, streams, gaussians, *[length] * streams), values)


def read_sendump(data: bytes, streams: int) -> Floats:
    """A tied model's weights, as [senone, stream, Gaussian]."""
    reader = Reader(data, byte_order="<" if data[2:4] == b"\0\0" else ">")
    while length := reader.integers(1)[0]:
        key, _, value = reader.raw(length).rstrip(b"\0").partition(b" ")
        require(key != b"cluster_count" or value == b"0", "clustered weights are not supported")
        require(reader.position < 100_000, "the header does not end")
    gaussians, senones = reader.integers(2)
    require(gaussians > 0 and senones > 0, "the file holds no weights")
    codes = reader.array(np.uint8, streams * gaussians * senones)
    reader.finish()
    # Larger codes would index past the end of pocketsphinx's table of sums.
    codes = np.minimum(codes, _LARGEST_WEIGHT_CODE).reshape(streams, gaussians, senones)
    weights: Floats = _WEIGHT_OF_CODE[np.ascontiguousarray(codes.transpose(2, 0, 1))]
    return weights


def sendump_bytes(weights: Floats) -> bytes:
    senones, streams, gaussians = weights.shape
    lines = ["sendump", "weights", "cluster_count 0", f"feature_count {streams}"]
    header = b"".join(int32_bytes(len(line) + 1) + line.encode() + b"\0" for line in lines)
    codes = np.rint(np.log(weights) / np.float32(-_WEIGHT_STEP)).astype(np.uint8)
    return header + int32_bytes(0, gaussians, senones) + codes.transpose(1, 2, 0).tobytes()


def normalised_weights(counts: Floats) -> Floats:
    totals = np.maximum(counts.sum(axis=-1, keepdims=True), np.finfo(np.float32).tiny)
    weights: Floats = np.maximum(counts / totals, _WEIGHT_FLOOR).astype(np.float32)
    return weights


def quantised_weights(counts: Floats) -> Floats:
    """The weights that pocketsphinx makes of these counts in a tied model: it rounds down."""
    codes = np.ceil(np.log(normalised_weights(counts)) / np.float32(-_WEIGHT_STEP))
    weights: Floats = _WEIGHT_OF_CODE[np.minimum(codes, _LARGEST_WEIGHT_CODE).astype(np.uint8)]
    return weights


def _open(data: bytes) -> Reader:
    header, found, _ = data[:10_000].partition(_END_OF_HEADER)
    require(header.startswith(b"s3\n") and found, "not a Sphinx parameter file")
    start = len(header) + len(found)
    mark = data[start : start + 4]
    order = "<" if mark == int32_bytes(_BYTE_ORDER_MARK) else ">"
    if b"chksum0" in header:
        _verify_checksum(Reader(data, start + 4, order))
        data = data[:-4]
    reader = Reader(data, start, order)
    require(reader.integers(1) == [_BYTE_ORDER_MARK], "the byte-order mark is damaged")
    return reader


def _verify_checksum(reader: Reader) -> None:
    words = reader.array(np.uint32, (len(reader.data) - reader.position) // 4).tolist()
    total = 0
    for word in words[:-1]:
        total = ((total << 20 | total >> 12) + word) & 0xFFFFFFFF
    require(words[-1:] == [total], "the file is cut short or damaged (its checksum is wrong)")


def _values(reader: Reader, shape: list[int]) -> Floats:
    (count,) = reader.integers(1)
    require(min(shape) > 0 and count == math.prod(shape), "the sizes in its header disagree")
    values = reader.array(np.float32, count).reshape(shape)
    reader.finish()
    require(np.isfinite(values).all(), "it holds values that are not finite numbers")
    return values


def _file(version: str, sizes: tuple[int, ...], values: Floats) -> bytes:
    header = f"s3\nversion {version}\n".encode() + _END_OF_HEADER
    numbers = int32_bytes(_BYTE_ORDER_MARK, *sizes, values.size)
    return header + numbers + values.astype("<f4").tobytes()
