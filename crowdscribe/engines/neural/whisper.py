"""OpenAI's Whisper: an encoder of 30 seconds, and a decoder that attends to it."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import GenerationConfig, WhisperConfig, WhisperFeatureExtractor, WhisperModel

from crowdscribe.audio.samples import SAMPLE_RATE, Samples, Seconds
from crowdscribe.engines.neural.attention_times import token_frames
from crowdscribe.engines.neural.decoding import (
    Choice,
    Forced,
    Reading,
    Step,
    Target,
    choose,
    waveform,
)
from crowdscribe.engines.neural.languages import whisper_token
from crowdscribe.engines.neural.loops import looping_tail
from crowdscribe.engines.neural.vocabulary import Vocabulary
from crowdscribe.engines.neural.weights import DEVICE, Weights, read_config

_FRAME: Seconds = 0.02
_MOST_TOKENS_A_SECOND = 40  # scripts of three bytes a letter come near this
# Its makers' rule for a window with no speech.
_NO_SPEECH, _POOR_LOG_PROB = 0.6, -1.0

Memory = list[tuple[Tensor, Tensor]]  # each layer's keys and values, by head


class Decoded(NamedTuple):
    """What follows each token that was given."""

    logits: Tensor
    attention: Tensor  # by aligning head, token and frame
    past: Memory


class Whisper:
    longest: Seconds = 30

    def __init__(self, folder: Path, weights: Weights) -> None:
        self.config = config = read_config(WhisperConfig, folder)
        self.settings: Any = GenerationConfig.from_pretrained(folder)
        self._features = WhisperFeatureExtractor.from_pretrained(folder)
        self.vocabulary = Vocabulary(folder, config.vocab_size)
        with torch.device("meta"):
            self._model = model = WhisperModel(config)
        self.module: nn.Module = nn.ModuleDict({"model": weights.fill(model, "model.")})
        self._head = weights.linear("head", model.decoder.embed_tokens.weight.data, None)
        self.end: int = config.eos_token_id
        suppressed = self.settings.suppress_tokens or []
        special = range(self.end + 1, config.vocab_size)
        self.forbidden = self.vocabulary.forbidding([*suppressed, *special])
        layers, heads = config.decoder_layers, range(config.decoder_attention_heads)
        aligning = getattr(self.settings, "alignment_heads", None) or [
            (layer, head) for layer in range(layers // 2, layers) for head in heads
        ]
        self._aligning = [[head for at, head in aligning if at == layer] for layer in range(layers)]

    def encode(self, clip: Samples, language: str, onset: Seconds) -> "Window":
        return self.window(self.lower(clip), language, (onset, len(clip) / SAMPLE_RATE))

    def lower(self, clip: Samples) -> Tensor:
        features = self._features(
            waveform(clip).numpy(), sampling_rate=SAMPLE_RATE, return_tensors="pt"
        )
        encoded: Tensor = self._model.encoder(features.input_features.to(DEVICE)).last_hidden_state
        return encoded[0]

    def window(self, encoded: Tensor, language: str, speech: tuple[Seconds, Seconds]) -> "Window":
        sound = [
            (
                self._by_head(layer.encoder_attn.k_proj(encoded)).contiguous(),
                self._by_head(layer.encoder_attn.v_proj(encoded)).contiguous(),
            )
            for layer in self._model.decoder.layers
        ]
        return Window(self, sound, language, speech)

    def decode(self, tokens: Sequence[int], sound: Memory, past: Memory | None = None) -> Decoded:
        """`past` is left as it is, so that a reading can branch anywhere."""
        decoder, done = self._model.decoder, past[0][0].shape[1] if past else 0
        hidden = decoder.embed_tokens(torch.tensor(tokens, device=DEVICE))
        hidden = hidden + decoder.embed_positions.weight[done : done + len(tokens)]
        seen = torch.ones(len(tokens), done + len(tokens), dtype=torch.bool, device=DEVICE)
        present, attention = [], []
        for at, layer in enumerate(decoder.layers):
            own, normed = layer.self_attn, layer.self_attn_layer_norm(hidden)
            queries, keys, values = (
                self._by_head(project(normed)) for project in (own.q_proj, own.k_proj, own.v_proj)
            )
            if past:
                keys, values = (
                    torch.cat([past[at][0], keys], 1),
                    torch.cat([past[at][1], values], 1),
                )
            present.append((keys, values))
            mixed = scaled_dot_product_attention(queries, keys, values, seen.tril(done))
            hidden = hidden + own.out_proj(mixed.transpose(0, 1).flatten(1))

            cross = layer.encoder_attn
            queries = self._by_head(cross.q_proj(layer.encoder_attn_layer_norm(hidden)))
            weights = (queries * cross.scaling @ sound[at][0].mT).softmax(2)
            attention.append(weights[self._aligning[at]])
            hidden = hidden + cross.out_proj((weights @ sound[at][1]).transpose(0, 1).flatten(1))
            widened = layer.fc1(layer.final_layer_norm(hidden))
            hidden = hidden + layer.fc2(layer.activation_fn(widened))
        return Decoded(self._head(decoder.layer_norm(hidden)), torch.cat(attention), present)

    def _by_head(self, rows: Tensor) -> Tensor:
        return rows.view(len(rows), self.config.decoder_attention_heads, -1).transpose(0, 1)


class Window:
    def __init__(
        self, network: Whisper, sound: Memory, language: str, speech: tuple[Seconds, Seconds]
    ) -> None:
        self._network, self._sound, settings = network, sound, network.settings
        self._frames = slice(int(speech[0] / _FRAME), int(speech[1] / _FRAME) + 1)
        opening = network.decode([settings.decoder_start_token_id], sound)
        first = opening.logits[0].detach()
        self._no_speech = float(first.softmax(0)[settings.no_timestamps_token_id - 1])
        self._opening = opening.past
        if languages := getattr(settings, "lang_to_id", None):
            heard = max(languages.values(), key=first.tolist().__getitem__)
            task = [
                languages.get(whisper_token(language), heard),
                settings.task_to_id["transcribe"],
            ]
            self._opening = network.decode(task, sound, opening.past).past
        self._go: int = settings.no_timestamps_token_id
        self._most = min(
            network.config.max_target_positions - 8,
            int(_MOST_TOKENS_A_SECOND * (speech[1] - speech[0] + 1)),
        )

    def read(self) -> Reading:
        choices, attention, past = [], [], self._opening
        for choice, decoded in self._greedy(self._go, past):
            choices.append(choice)
            attention.append(decoded.attention[:, :, self._frames])
            past = decoded.past
            if looping := looping_tail([one.token for one in choices]):
                del choices[-looping:], attention[-looping:]
                break
        chances = torch.tensor([choice.chance for choice in choices])
        if self._no_speech > _NO_SPEECH and chances.log().mean() < _POOR_LOG_PROB:
            return Reading([], 1 - self._no_speech)
        times, first = self._times(torch.cat(attention, 1)), self._opening[0][0].shape[1] + 1
        steps = [
            Step(choice, *times[at], 0, partial(self._resume, past, first + at))
            for at, choice in enumerate(choices)
            if choice.token != self._network.end
        ]
        return Reading(steps, 1 - choices[-1].chance if len(steps) < len(choices) else 1)

    def _greedy(self, token: int, past: Memory) -> Iterator[tuple[Choice, Decoded]]:
        network = self._network
        while token != network.end and past[0][0].shape[1] < self._most + 4:
            decoded = network.decode([token], self._sound, past)
            logits = decoded.logits[0] + network.forbidden
            if token == self._go:
                logits[network.settings.begin_suppress_tokens or []] = -torch.inf
            choice = choose(logits, network.vocabulary)
            yield choice, decoded
            token, past = choice.token, decoded.past

    def _resume(self, past: Memory, length: int, token: int) -> Iterator[int]:
        before = [(keys[:, :length], values[:, :length]) for keys, values in past]
        following = (choice.token for choice, _ in self._greedy(token, before))
        return (token for token in following if token != self._network.end)

    def _times(self, attention: Tensor) -> list[tuple[Seconds, Seconds]]:
        edges = [*token_frames(attention.cpu().numpy()), attention.shape[2]]
        return list(pairwise((self._frames.start + edge) * _FRAME for edge in edges))

    def force(self, texts: Sequence[Sequence[Target]]) -> list[Forced | None]:
        return [
            self._force([one.token for one in text]) if len(text) <= self._most else None
            for text in texts
        ]

    def logits(self, tokens: Sequence[int]) -> Tensor:
        """Before each token, and after the last."""
        return self._network.decode([self._go, *tokens], self._sound, self._opening).logits

    def _force(self, tokens: list[int]) -> Forced:
        network, vocabulary = self._network, self._network.vocabulary
        decoded = network.decode([self._go, *tokens], self._sound, self._opening)
        probabilities = (decoded.logits + (network.forbidden + vocabulary.without_marks)).softmax(1)
        tokens = [*tokens, network.end]
        log_probs = vocabulary.in_either_case(probabilities, tokens).clamp(min=1e-30).log().tolist()
        return Forced(
            [0 if vocabulary.is_mark[one] else log_probs[at] for at, one in enumerate(tokens)],
            self._times(decoded.attention[:, :, self._frames])[:-1],
        )
