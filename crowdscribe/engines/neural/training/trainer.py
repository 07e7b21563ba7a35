"""A neural model's fine-tuner."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import torch
from safetensors.torch import load, load_file

from crowdscribe.audio.samples import SAMPLE_RATE, Audio, StoredAudio, samples_of
from crowdscribe.audio.segmentation import segment_blocks
from crowdscribe.engines.interface import Training, Utterance
from crowdscribe.engines.neural.folder import PARAKEET
from crowdscribe.engines.neural.memory import release_free_memory
from crowdscribe.engines.neural.model import NeuralModel
from crowdscribe.engines.neural.networks import kept
from crowdscribe.engines.neural.recogniser import heard_by
from crowdscribe.engines.neural.training.adapters import Adapters, State
from crowdscribe.engines.neural.training.examples import Example, example_of
from crowdscribe.engines.neural.training.learners import Learner, LearningParakeet, LearningWhisper
from crowdscribe.engines.neural.training.loop import Loop
from crowdscribe.engines.threads import map_in_threads, threads_for
from crowdscribe.text.words import join_words

Item = TypeVar("Item")
Result = TypeVar("Result")

_VERSION = 2  # of what is kept beside a clip
_LONGEST = 40  # seconds. Memory grows faster than a clip's length.


class NeuralTrainer:
    """All of a process's trainers share one network, so they take turns."""

    def __init__(self, model: NeuralModel) -> None:
        self.model = model
        self._learner, self.adapters = kept(("learner", model.folder), model.folder, self._load)
        self.base = load_file(model.adapter) if model.adapter else self.adapters.unchanged
        frozen = f"{_VERSION} {model.revision} {model.origin.weights}"
        self._key = f"lower-{hashlib.sha256(frozen.encode()).hexdigest()[:16]}"

    def _load(self) -> tuple[Learner, Adapters]:
        kind = LearningParakeet if self.model.family == PARAKEET else LearningWhisper
        learner: Learner = kind(self.model.folder)
        return learner, Adapters(learner)

    def training(
        self, train: Sequence[Utterance], dev: Sequence[Utterance], checkpoint: bytes | None = None
    ) -> Training:
        return Loop(self, train, dev, checkpoint)

    def transcribe(self, clips: Iterable[Audio], adapter: bytes | None = None) -> Iterator[str]:
        return self.texts(clips, load(adapter) if adapter else self.base)

    def texts(self, clips: Iterable[Audio], state: State) -> Iterator[str]:
        self.adapters.take(state)
        return self._each(self._text, clips)

    def examples(self, utterances: Iterable[Utterance]) -> Iterator[Example | None]:
        """None for a clip that cannot be learned from."""
        self.adapters.take(self.base)
        return self._each(self._example, utterances)

    def gradients(
        self, batch: Iterable[tuple[Audio, Example]]
    ) -> Iterator[tuple[float, Sequence[torch.Tensor]]]:
        """Each clip's weighted loss, and its gradient. In order, so sums never vary."""
        return self._each(lambda pair: self._gradient(*pair), batch)

    def _each(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return map_in_threads(work, items, threads_for(self.model))

    def _learner_of(self, sound: Audio) -> Learner:
        stored = sound if isinstance(sound, StoredAudio) else StoredAudio(lambda: sound)
        return self._learner.of_clip(stored, self._key)

    def _text(self, sound: Audio) -> str:
        clip = samples_of(sound)
        pieces = [sound]
        if len(clip) > self._learner.longest * SAMPLE_RATE:
            pieces = [piece.samples for piece in segment_blocks([clip])]
        language = self.model.language
        readings = (heard_by(self._learner_of(one), language, samples_of(one)) for one in pieces)
        return join_words(word.text for heard in readings if heard for word in heard.words)

    @torch.inference_mode()
    def _example(self, utterance: Utterance) -> Example | None:
        clip, language = samples_of(utterance.sound), self.model.language
        if len(clip) > _LONGEST * SAMPLE_RATE:
            return None
        heard = heard_by(self._learner_of(utterance.sound), language, clip)
        return heard and example_of(utterance, heard, self._learner.vocabulary, language)

    def _gradient(self, sound: Audio, example: Example) -> tuple[float, Sequence[torch.Tensor]]:
        learner = self._learner_of(sound)
        log_probs = learner.log_probs(samples_of(sound), example, self.model.language)
        loss = -log_probs @ log_probs.new_tensor(example.weights)
        gradient = torch.autograd.grad(loss, list(self.adapters.parameters.values()))
        release_free_memory()
        return float(loss.detach()), gradient
