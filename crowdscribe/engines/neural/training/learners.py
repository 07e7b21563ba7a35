"""Each family as it learns. What lies below its adapters is computed once for a clip, and kept."""

import io
from collections.abc import Callable
from copy import copy
from pathlib import Path
from typing import Protocol, Self

import numpy as np
import torch
from torch import Tensor, nn
from transformers import ParakeetTDTConfig, WhisperConfig

from crowdscribe.audio.samples import SAMPLE_RATE, Samples, StoredAudio
from crowdscribe.engines.neural.decoding import Network
from crowdscribe.engines.neural.parakeet import TOP_LAYERS, Parakeet
from crowdscribe.engines.neural.training.examples import Example, chances
from crowdscribe.engines.neural.training.frozen import LearningWeights
from crowdscribe.engines.neural.training.lattice import bands_around, token_log_probs
from crowdscribe.engines.neural.weights import DEVICE, read_config
from crowdscribe.engines.neural.whisper import Whisper

_WHISPER_LAYERS = 8  # at the top of its decoder


class Learner(Network, Protocol):
    module: nn.Module  # whose layers have the names that `transformers` gives them
    adapted: dict[str, float]  # the layers that learn, with the size of their weights

    def of_clip(self, sound: StoredAudio, key: str) -> Self:
        """One that keeps its lower layers' output beside this clip, under `key`."""

    def log_probs(self, clip: Samples, example: Example, language: str) -> Tensor:
        """Of each token given those before it, and then of the end."""


class _Keeping:
    _sound: StoredAudio
    _key: str

    def of_clip(self, sound: StoredAudio, key: str) -> Self:
        one = copy(self)
        one._sound, one._key = sound, key
        return one

    def _kept(self, lower: Callable[[Samples], Tensor], clip: Samples) -> Tensor:
        def make() -> bytes:
            file = io.BytesIO()
            with torch.no_grad():
                np.save(file, lower(clip).half().cpu().numpy())
            return file.getvalue()

        kept = self._sound.cached(f"{self._key}-{len(clip)}", make)  # A clip may be padded.
        return torch.from_numpy(np.load(io.BytesIO(kept))).to(DEVICE, torch.float)


class LearningParakeet(_Keeping, Parakeet):
    def __init__(self, folder: Path) -> None:
        count = read_config(ParakeetTDTConfig, folder).encoder_config.num_hidden_layers
        top = tuple(f"encoder.layers.{at}." for at in range(count)[-TOP_LAYERS:])
        weights = LearningWeights(
            folder, lambda name: name.startswith((*top, "encoder_projector")), "joint.head"
        )
        super().__init__(folder, weights)
        parts = [f"self_attn.{one}_proj" for one in "qkvo"]
        parts += [f"feed_forward{block}.linear{one}" for block in "12" for one in "12"]
        names = [*(layer + part for layer in top for part in parts), "encoder_projector"]
        self.adapted = {name: weights.sizes[name] for name in names}

    def lower(self, clip: Samples) -> Tensor:
        return self._kept(super().lower, clip)

    def log_probs(self, clip: Samples, example: Example, language: str) -> Tensor:
        frames, blank = self.upper(self.lower(clip)), self.config.blank_token_id
        predictions = [self.predict([blank])]
        for token in example.tokens:
            predictions.append(self.predict([token], predictions[-1]))
        outputs = torch.cat([one.output for one in predictions])
        starts = [None if at is None else round(at / self.frame_seconds) for at in example.starts]
        bands = bands_around(starts, len(frames))
        rows = [row for row, band in enumerate(bands) for _ in band]
        logits, durations = self.join(frames[[at for band in bands for at in band]], outputs[rows])
        tokens = [*example.tokens, blank]
        of_token, of_blank = chances(
            logits + self.forbidden(language),
            [tokens[row] for row in rows],
            [example.free[row] for row in rows],
            self.vocabulary,
            blank,
        )
        shares = durations.softmax(1)
        return token_log_probs(bands, of_token, of_blank, shares, self.config.durations)


class LearningWhisper(_Keeping, Whisper):
    """Its encoder takes 30 seconds whatever the clip's length, so only its decoder learns."""

    def __init__(self, folder: Path) -> None:
        count = read_config(WhisperConfig, folder).decoder_layers
        top = tuple(f"model.decoder.layers.{at}." for at in range(count)[-_WHISPER_LAYERS:])
        weights = LearningWeights(folder, lambda name: name.startswith(top), "head")
        super().__init__(folder, weights)
        parts = [f"self_attn.{one}_proj" for one in ("q", "k", "v", "out")]
        parts += ["encoder_attn.q_proj", "encoder_attn.out_proj", "fc1", "fc2"]
        names = (layer + part for layer in top for part in parts)
        self.adapted = {name: weights.sizes[name] for name in names}

    def lower(self, clip: Samples) -> Tensor:
        return self._kept(super().lower, clip)

    def log_probs(self, clip: Samples, example: Example, language: str) -> Tensor:
        logits = self.window(self.lower(clip), language, (0, len(clip) / SAMPLE_RATE)).logits(
            example.tokens
        )
        tokens = [*example.tokens, self.end]
        # A text may have a token that the model is forbidden, and has nothing to teach there.
        allowed = self.forbidden[tokens].isfinite()
        of_token, _ = chances(
            logits + self.forbidden, tokens, example.free, self.vocabulary, self.end
        )
        return (of_token + 1e-30).log() * allowed
