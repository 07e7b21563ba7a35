"""Linear layers with 8-bit weights, which ONNX Runtime multiplies twice as fast on a CPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from crowdscribe.engines.neural.memory import release_free_memory

# Without VNNI, x86 adds pairs of products in 16 bits, which a wider range could overflow.
_LARGEST = 63
_ROWS_AT_ONCE = 64
_LEAST_WEIGHTS = 1 << 19  # a smaller layer gains less than the call costs

_threads = ContextVar("threads", default=1)


@contextmanager
def on_two_threads() -> Iterator[None]:
    """Layers made within answer sooner, for more work in all. Their sums are the same."""
    token = _threads.set(2)
    try:
        yield
    finally:
        _threads.reset(token)


class Int8Linear(nn.Module):
    """Each row of the input has its own scale, so that a loud frame does not blur the others."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        scales = torch.maximum(weight.amax(1), -weight.amin(1)).clamp(min=1e-9) / _LARGEST
        rounded = np.empty(weight.shape[::-1], np.int8)
        # In small parts: malloc would keep the holes that large ones leave, gigabytes in all.
        for start in range(0, len(weight), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            rounded[:, rows] = (
                (weight[rows] / scales[rows, None]).round_().numpy().astype(np.int8).T
            )
        graph = helper.make_graph(
            [
                helper.make_node(
                    "DynamicQuantizeMatMul", ["x", "w", "scales"], ["y"], domain="com.microsoft"
                )
            ],
            "linear",
            [helper.make_tensor_value_info("x", TensorProto.FLOAT, None)],
            [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
            [
                numpy_helper.from_array(rounded, "w"),
                numpy_helper.from_array(scales.numpy(), "scales"),
            ],
        )
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=9)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_cpu_mem_arena = _threads.get(), False
        # Each layer has its own threads, which would else keep a core busy as they wait.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"]
        )
        # Kept only to change providers, it would double the memory.
        self._session._model_bytes = None
        self._bias = bias

    def forward(self, rows: Tensor) -> Tensor:
        scales = torch.maximum(rows.amax(-1, True), -rows.amin(-1, True)).clamp_(min=1e-9)
        (product,) = self._session.run(None, {"x": (rows / scales).contiguous().numpy()})
        scaled = torch.from_numpy(product).mul_(scales)
        return scaled if self._bias is None else scaled.add_(self._bias)


def linear(weight: Tensor, bias: Tensor | None) -> nn.Module:
    """The fastest layer for where the weights are. It keeps no hold on them."""
    bias = None if bias is None else bias.clone()
    if weight.is_cpu and weight.numel() >= _LEAST_WEIGHTS:
        release_free_memory()  # of the layers before
        return Int8Linear(weight, bias)
    layer = nn.Linear(weight.shape[1], weight.shape[0], bias is not None, device="meta")
    weights = {"weight": weight.clone()} | ({} if bias is None else {"bias": bias})
    layer.load_state_dict(weights, assign=True)
    return layer.requires_grad_(False)
