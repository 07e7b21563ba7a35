"""The low-rank adapters (Hu et al., 2022) that PEFT adds to a learner."""

import json
from collections.abc import Mapping

import torch
from peft import LoraConfig, inject_adapter_in_model
from safetensors.torch import save
from torch import Tensor

from crowdscribe.engines.neural.adapter import DOWN, RANK, UP, Origin
from crowdscribe.engines.neural.training.learners import Learner
from crowdscribe.errors import InputError

USUAL_SIZE = 0.05

State = dict[str, Tensor]  # by the names that an adapter's file has


class Adapters:
    def __init__(self, learner: Learner) -> None:
        settings = LoraConfig(r=RANK, lora_alpha=RANK, target_modules=list(learner.adapted))
        with torch.random.fork_rng():
            torch.manual_seed(0)
            inject_adapter_in_model(settings, learner.module)
        own = learner.module.get_parameter
        self.parameters = {
            pattern.format(name): own(f"{name}.{part}.default.weight")
            for name in learner.adapted
            for pattern, part in [(DOWN, "lora_A"), (UP, "lora_B")]
        }
        # Parakeet's weights are twenty times Whisper's, and a step must be too, to matter as much.
        self.paces = [pace for size in learner.adapted.values() for pace in (1, size / USUAL_SIZE)]
        self.unchanged = self.state()

    def state(self) -> State:
        return {name: one.detach().cpu().clone() for name, one in self.parameters.items()}

    @torch.no_grad()
    def take(self, state: Mapping[str, Tensor]) -> None:
        for name, parameter in self.parameters.items():
            if name not in state or state[name].shape != parameter.shape:
                raise InputError("the adapter does not fit its base model")
            parameter.copy_(state[name])


def adapter_file(state: State, origin: Origin) -> bytes:
    return save(state, {"crowdscribe": json.dumps(origin._asdict())})
