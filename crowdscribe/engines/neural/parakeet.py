"""NVIDIA's Parakeet TDT: a FastConformer encoder, and a transducer that can skip frames."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import groupby, islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from transformers import ParakeetFeatureExtractor, ParakeetForTDT, ParakeetTDTConfig

from crowdscribe.audio.samples import SAMPLE_RATE, Samples, Seconds
from crowdscribe.engines.neural import transducer
from crowdscribe.engines.neural.decoding import (
    Choice,
    Forced,
    Reading,
    Step,
    Target,
    choose,
    waveform,
)
from crowdscribe.engines.neural.int8 import linear
from crowdscribe.engines.neural.languages import is_foreign
from crowdscribe.engines.neural.vocabulary import Vocabulary
from crowdscribe.engines.neural.weights import DEVICE, Weights, read_config

TOP_LAYERS = 16  # of the encoder: those that fine-tuning changes
_KEPT_POSITIONS = 200  # frames: those of any clip that is cut at its pauses
_PADDING, _LONG_PADDING = 3, 19  # frames
_MORE_THAN_A_NOISE = 2  # seconds
_CELLS_AT_ONCE = 256
_LONG_SILENCE, _BEFORE_A_WORD = 10, 2  # frames
_LEAST_TOKENS, _SURE = 4, 0.7  # that a second reading must add, and their mean chance
_MOST_TOKENS_A_FRAME = 2  # of a text that could have been said


class Prediction(NamedTuple):
    """What the tokens so far say of the next, with a row for each text."""

    output: Tensor
    layers: list[tuple[Tensor, Tensor]]


class Move(NamedTuple):
    """A token or a blank."""

    choice: Choice
    frame: int
    duration: int
    before: Prediction


class Parakeet:
    longest: Seconds = 60

    def __init__(self, folder: Path, weights: Weights) -> None:
        self.config = config = read_config(ParakeetTDTConfig, folder)
        self._features = ParakeetFeatureExtractor.from_pretrained(folder)
        self.frame_seconds: Seconds = (
            self._features.hop_length * config.encoder_config.subsampling_factor / SAMPLE_RATE
        )
        self.vocabulary = Vocabulary(folder, config.vocab_size)
        with torch.device("meta"):
            model = ParakeetForTDT(config)
        self.module = weights.fill(model)
        self._model = model
        model.encoder.subsampling.layers.to(memory_format=torch.channels_last)  # twice as fast
        positions = type(model.encoder.encode_positions)(config.encoder_config).to(DEVICE)
        model.encoder.encode_positions = positions
        kept = positions(torch.empty(1, _KEPT_POSITIONS, device=DEVICE))
        for layer in model.encoder.layers:
            layer.self_attn.relative_k_proj = _KeptPositions(layer.self_attn.relative_k_proj, kept)
        self._embedding, self._output = model.decoder.embedding, model.decoder.decoder_projector
        self._gates = [
            linear(torch.cat([inputs, hidden], 1), input_bias + hidden_bias)
            for inputs, hidden, input_bias, hidden_bias in model.decoder.lstm.all_weights
        ]
        self._joint = model.joint
        self.forbidden = cache(self._forbidden)

    def encode(self, clip: Samples, language: str, onset: Seconds) -> "Frames":
        """The model may take speech that is never free of noise for background, and write nothing.
        Silence around the clip mends that. One that is cut out of unbroken talk may need more.
        """
        is_long = len(clip) >= _MORE_THAN_A_NOISE * SAMPLE_RATE
        for padding in [0, _PADDING, *[_LONG_PADDING] * is_long]:
            padded = np.pad(clip, round(padding * self.frame_seconds * SAMPLE_RATE))
            encoded = self.upper(self.lower(padded))
            stop = len(encoded) - max(padding - _PADDING, 0)
            frames = Frames(self, encoded[padding:stop], self.forbidden(language))
            if frames.has_speech():
                break
        return frames

    def lower(self, clip: Samples) -> Tensor:
        features = self._features(waveform(clip), sampling_rate=SAMPLE_RATE, return_tensors="pt")
        spoken = features.input_features[:, : int(features.attention_mask.sum())]
        encoder = self._model.encoder
        hidden = encoder.subsampling(spoken.to(DEVICE), None) * encoder.input_scale
        return self._through(encoder.layers[:-TOP_LAYERS], hidden)

    def upper(self, hidden: Tensor) -> Tensor:
        encoded = self._through(self._model.encoder.layers[-TOP_LAYERS:], hidden)
        projected: Tensor = self._model.encoder_projector(encoded[0])
        return projected

    def _through(self, layers: Iterable[nn.Module], hidden: Tensor) -> Tensor:
        positions = self._model.encoder.encode_positions(hidden)
        for layer in layers:
            hidden = layer(hidden, position_embeddings=positions)
        return hidden

    def predict(self, tokens: Sequence[int], before: Prediction | None = None) -> Prediction:
        """One step of the LSTM. PyTorch's own would rearrange its weights for each."""
        hidden = self._embedding(torch.tensor(tokens, device=DEVICE))
        states = before.layers if before else [(torch.zeros_like(hidden),) * 2] * len(self._gates)
        layers = []
        for gates, (last, cell) in zip(self._gates, states, strict=True):
            let_in, keep, news, let_out = gates(torch.cat([hidden, last], 1)).chunk(4, 1)
            cell = keep.sigmoid() * cell + let_in.sigmoid() * news.tanh()
            hidden = let_out.sigmoid() * cell.tanh()
            layers.append((hidden, cell))
        return Prediction(self._output(hidden), layers)

    def join(self, frames: Tensor, predictions: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of the tokens, and of the durations."""
        logits = self._joint(predictions, frames)
        return logits[:, : self.config.vocab_size], logits[:, self.config.vocab_size :]

    def _forbidden(self, language: str) -> Tensor:
        """The model takes no language, and writes a strong accent in another one."""
        vocabulary = self.vocabulary
        foreign = {at for at, text in enumerate(vocabulary.texts) if is_foreign(text, language)}
        return vocabulary.forbidding([*foreign | vocabulary.special - {self.config.blank_token_id}])


class _KeptPositions(nn.Module):
    """The keys of relative positions are the same for every clip, and a twelfth of the work."""

    def __init__(self, projection: nn.Module, positions: Tensor) -> None:
        super().__init__()
        self._projection, self._keys = projection, projection(positions)

    def forward(self, positions: Tensor) -> Tensor:
        spare = (self._keys.shape[1] - positions.shape[1]) // 2
        keys: Tensor = self._keys[:, spare:-spare] if spare > 0 else self._projection(positions)
        return keys


class Frames:
    def __init__(self, network: Parakeet, frames: Tensor, forbidden: Tensor) -> None:
        self._network, self._frames, self._forbidden = network, frames, forbidden
        self._blank: int = network.config.blank_token_id

    def has_speech(self) -> bool:
        moves = self._greedy(range(len(self._frames)), self._network.predict([self._blank]))
        return any(move.choice.token != self._blank for move in moves)

    def read(self) -> Reading:
        frames = range(len(self._frames))
        moves = list(self._greedy(frames, self._network.predict([self._blank])))
        steps, passed_over = [], 0.0
        for choice, frame, duration, before in self._without_dropped_stretches(moves, frames.stop):
            if choice.token == self._blank:
                passed_over += 1 - choice.chance
            else:
                resume = partial(self._resume, frames[frame + duration :], before)
                steps.append(Step(choice, *self._times(frame, duration), passed_over, resume))
                passed_over = 0
        return Reading(steps, passed_over)

    def _without_dropped_stretches(self, moves: list[Move], stop: int) -> Iterator[Move]:
        """One missed word can silence the model for a sentence, so silences are read again."""
        done = 0
        for silent, group in groupby(moves, lambda move: move.choice.token == self._blank):
            run = list(group)
            done += len(run)
            end = moves[done].frame - _BEFORE_A_WORD if done < len(moves) else stop
            if silent and end - run[0].frame >= _LONG_SILENCE:
                again = self._broken_silence(run, end)
                run = again if self._is_sure(again) else run
            yield from run

    def _broken_silence(self, silence: list[Move], end: int) -> list[Move]:
        """Read on from the token that came nearest to breaking it."""
        nearest = min(silence, key=lambda move: (move.frame >= end, move.choice.chance))
        token, chance = nearest.choice.runners_up[0]
        first = nearest._replace(
            choice=Choice(token, chance, nearest.choice.entropy, []), duration=1
        )
        after = self._network.predict([token], nearest.before)
        return [first, *self._greedy(range(nearest.frame + 1, end), after)]

    def _is_sure(self, moves: list[Move]) -> bool:
        said = (move.choice for move in moves if move.choice.token != self._blank)
        chances = [one.chance for one in said if not self._network.vocabulary.is_mark[one.token]]
        return len(chances) >= _LEAST_TOKENS and fmean(chances) >= _SURE

    def _greedy(self, frames: range, prediction: Prediction) -> Iterator[Move]:
        network, frame, standing = self._network, frames.start, 0
        while frame < frames.stop:
            tokens, durations = network.join(self._frames[frame, None], prediction.output)
            choice = choose(tokens[0] + self._forbidden, network.vocabulary)
            duration = network.config.durations[int(durations.argmax())]
            standing = 0 if duration else standing + 1
            if standing and (
                choice.token == self._blank or standing >= network.config.max_symbols_per_step
            ):
                duration, standing = 1, 0
            yield Move(choice, frame, duration, prediction)
            if choice.token != self._blank:
                prediction = network.predict([choice.token], prediction)
            frame += duration

    def _resume(self, frames: range, before: Prediction, token: int) -> Iterator[int]:
        following = self._greedy(frames, self._network.predict([token], before))
        return (choice.token for choice, *_ in following if choice.token != self._blank)

    def _times(self, frame: int, duration: int) -> tuple[Seconds, Seconds]:
        seconds = self._network.frame_seconds
        return frame * seconds, (frame + max(duration, 1)) * seconds

    def force(self, texts: Sequence[Sequence[Target]]) -> list[Forced | None]:
        most = _MOST_TOKENS_A_FRAME * len(self._frames)
        sayable = [text if len(text) <= most else () for text in texts]
        predictions = [self._network.predict([self._blank] * len(texts))]
        for at in range(max(map(len, sayable))):
            tokens = [text[at].token if at < len(text) else self._blank for text in sayable]
            predictions.append(self._network.predict(tokens, predictions[-1]))
        outputs = torch.stack([one.output for one in predictions], 1)
        return [
            self._force(text, own) if len(text) <= most else None
            for text, own in zip(texts, outputs, strict=True)
        ]

    def _force(self, text: Sequence[Target], predictions: Tensor) -> Forced | None:
        """Punctuation informs the predictions, but has no row in the lattice."""
        network = self._network
        rows = [at for at, one in enumerate(text) if not network.vocabulary.is_mark[one.token]]
        anchors = (text[at].anchor for at in rows)
        bands = transducer.bands(
            [None if one is None else round(one / network.frame_seconds) for one in anchors],
            len(self._frames),
        )
        tokens = [*(text[at].token for at in rows), self._blank]
        places = [
            (frame, at, token)
            for band, at, token in zip(bands, [*rows, len(text)], tokens, strict=True)
            for frame in band
        ]
        cells = self._cells(places, predictions)
        lattice = [(band, list(islice(cells, len(band)))) for band in bands]
        found = transducer.forward(lattice, network.config.durations, len(self._frames))
        if found is None:
            return None
        log_probs, times = [0.0] * len(text) + found[0][-1:], [(0.0, 0.0)] * len(text)
        for at, log_prob, emission in zip(rows, found[0], found[1].emissions, strict=False):
            log_probs[at], times[at] = log_prob, self._times(*emission)
        return Forced(log_probs, times)

    def _cells(
        self, places: list[tuple[int, int, int]], predictions: Tensor
    ) -> Iterator[transducer.Cell]:
        vocabulary = self._network.vocabulary
        left_out = self._forbidden + vocabulary.without_marks
        for start in range(0, len(places), _CELLS_AT_ONCE):
            frames, rows, tokens = zip(*places[start : start + _CELLS_AT_ONCE], strict=True)
            logits, durations = self._network.join(
                self._frames[list(frames)], predictions[list(rows)]
            )
            probabilities = (logits + left_out).softmax(1)
            yield from map(
                transducer.Cell,
                vocabulary.in_either_case(probabilities, tokens).tolist(),
                probabilities[:, self._blank].tolist(),
                durations.softmax(1).tolist(),
            )
