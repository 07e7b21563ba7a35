"""Filling a network from safetensors a layer at a time, so that 32 bits of it are never held."""

from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor, nn

from crowdscribe.engines.neural.adapter import DOWN, UP
from crowdscribe.engines.neural.folder import weight_files
from crowdscribe.engines.neural.int8 import linear
from crowdscribe.errors import InputError

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def read_config(kind: Any, folder: Path) -> Any:
    config = kind.from_pretrained(folder)
    config._attn_implementation = "sdpa"  # config.json could name a kernel on the hub, to be run.
    return config


class Weights:
    def __init__(self, folder: Path, adapter: Path | None = None) -> None:
        self._folder = folder
        self._changes = load_file(adapter, DEVICE.type) if adapter else {}
        self._file_of: dict[str, Path] = {}
        for path in weight_files(folder):
            with safe_open(path, "pt") as file:
                self._file_of |= dict.fromkeys(file.keys(), path)

    def __contains__(self, name: str) -> bool:
        return name in self._file_of

    def read(self, name: str, like: Tensor) -> Tensor:
        if name not in self:
            raise InputError(f"{self._folder}: the model's weights lack {name}")
        # Opened afresh, since every page that has been read stays in memory while it is mapped.
        with safe_open(self._file_of[name], "pt") as file:
            tensor: Tensor = file.get_tensor(name)
        if tensor.shape != like.shape:
            raise InputError(f"{self._folder}: the weights of {name} do not fit config.json")
        return tensor.to(DEVICE, like.dtype)

    def linear(self, name: str, weight: Tensor, bias: Tensor | None) -> nn.Module:
        if (down := self._changes.get(DOWN.format(name))) is not None:
            weight = weight + self._changes[UP.format(name)] @ down
        return linear(weight, bias)

    def fill(self, module: nn.Module, prefix: str = "") -> nn.Module:
        """`module` is on the meta device. What is returned stands for it."""
        own = {
            name: self.read(prefix + name, empty)
            for name, empty in module.state_dict().items()
            if "." not in name
        }
        if isinstance(module, nn.Linear):
            return self.linear(prefix[:-1], own["weight"], own.get("bias"))
        if isinstance(module, nn.Conv1d) and module.kernel_size == (1,):
            return _Pointwise(self.linear(prefix[:-1], own["weight"][:, :, 0], own.get("bias")))
        copies = {name: tensor.clone() for name, tensor in own.items()}
        module.load_state_dict(copies, strict=False, assign=True)
        for name, child in list(module.named_children()):
            setattr(module, name, self.fill(child, f"{prefix}{name}."))
        return module.requires_grad_(False).eval()


class _Pointwise(nn.Module):
    """A convolution of one frame, as the linear layer that it is."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, channels_first: Tensor) -> Tensor:
        mixed: Tensor = self.layer(channels_first.transpose(1, 2).contiguous())
        return mixed.transpose(1, 2)
