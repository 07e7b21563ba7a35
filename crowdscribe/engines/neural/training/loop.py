"""One training, a few seconds at a time. It gives the same model wherever it was stopped."""

import io
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING

import torch

from crowdscribe.engines.held_out import is_better
from crowdscribe.engines.interface import Check, Progress, Tuned, Utterance
from crowdscribe.engines.neural.training.adapters import State, adapter_file
from crowdscribe.engines.neural.training.examples import Example
from crowdscribe.engines.neural.training.schedule import batches_of, rate_at
from crowdscribe.text.metrics.error_rates import error_rate
from crowdscribe.text.metrics.scoring import compare_texts
from crowdscribe.text.words import join_words

if TYPE_CHECKING:
    from crowdscribe.engines.neural.training.trainer import NeuralTrainer

LARGEST_GRADIENT = 1.0
_CHECKS = 2  # after the base's; and one more for each of these steps
_STEPS_A_CHECK = 300
_CLIPS_AT_ONCE = 8


@dataclass
class _Record:
    """All that a checkpoint holds beside the optimiser."""

    current: State
    best: State
    examples: list[tuple[list[int], list[float | None], list[float], list[bool]] | None] = field(
        default_factory=list
    )
    losses: list[float] = field(default_factory=list)  # of each step
    checked_at: list[int] = field(default_factory=list)  # steps
    errors: list[list[int]] = field(default_factory=list)  # on each dev clip, at each check


class Loop:
    def __init__(
        self,
        trainer: "NeuralTrainer",
        train: Sequence[Utterance],
        dev: Sequence[Utterance],
        checkpoint: bytes | None,
    ) -> None:
        self._trainer, self._train, self._dev = trainer, train, dev
        self._parameters = list(trainer.adapters.parameters.values())
        groups = [{"params": [one]} for one in self._parameters]
        self._optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)
        self._record = _Record(trainer.base, trainer.base)
        if checkpoint:
            saved = torch.load(io.BytesIO(checkpoint), "cpu", weights_only=True)
            self._optimiser.load_state_dict(saved.pop("optimiser"))
            self._record = _Record(**saved)

    def checkpoint(self) -> bytes:
        saved = {one.name: getattr(self._record, one.name) for one in fields(self._record)}
        file = io.BytesIO()
        torch.save(saved | {"optimiser": self._optimiser.state_dict()}, file)
        return file.getvalue()

    def run(self) -> Iterator[Progress]:
        record = self._record
        while (done := len(record.examples)) < len(self._train):
            made = self._trainer.examples(self._train[done : done + _CLIPS_AT_ONCE])
            record.examples += [one and (*one,) for one in made]
            yield self._progress("Listening", len(record.examples), len(self._train))
        batches = self._batches()
        checks = max(_CHECKS, len(batches) // _STEPS_A_CHECK)
        for stop in sorted({math.ceil(len(batches) * at / checks) for at in range(checks + 1)}):
            while (step := len(record.losses)) < stop:
                self._step(batches[step], rate_at(step, len(batches)))
                yield self._progress("Training", step + 1, len(batches))
            if stop not in record.checked_at:
                yield from self._check(stop)

    def result(self) -> Tuned:
        record, origin = self._record, self._trainer.model.origin
        base, best = record.errors[0], min(record.errors, key=sum)
        words = [len(one.words) for one in self._dev]
        improved = is_better(best, base, words)
        return Tuned(
            adapter_file(record.best if improved else self._trainer.base, origin),
            improved,
            base,
            min(record.errors[1:], key=sum, default=base),
            words,
            record.examples.count(None),
        )

    def _batches(self) -> list[list[int]]:
        usable = [at for at, one in enumerate(self._record.examples) if one]
        return batches_of(usable)

    def _step(self, batch: list[int], rate: float) -> None:
        record, adapters = self._record, self._trainer.adapters
        examples = {at: Example(*one) for at in batch if (one := record.examples[at])}
        tokens = sum(len(one.weights) for one in examples.values())
        adapters.take(record.current)
        pairs = ((self._train[at].sound, one) for at, one in examples.items())
        losses, gradients = zip(*self._trainer.gradients(pairs), strict=True)
        for parameter, *own in zip(self._parameters, *gradients, strict=True):
            parameter.grad = torch.stack(own).sum(0) / tokens
        if torch.nn.utils.clip_grad_norm_(self._parameters, LARGEST_GRADIENT).isfinite():
            for group, pace in zip(self._optimiser.param_groups, adapters.paces, strict=True):
                group["lr"] = rate * pace
            self._optimiser.step()
        self._optimiser.zero_grad()
        record.current = adapters.state()
        record.losses.append(sum(losses) / tokens)

    def _check(self, step: int) -> Iterator[Progress]:
        record = self._record
        if len(record.errors) == len(record.checked_at):
            record.errors.append([])
        errors = record.errors[-1]
        while True:
            errors += self._errors(self._dev[len(errors) : len(errors) + _CLIPS_AT_ONCE])
            if len(errors) == len(self._dev):
                break
            yield self._progress("Checking", len(errors), len(self._dev))
        record.checked_at.append(step)
        if errors is min(record.errors, key=sum):
            record.best = record.current
        yield self._progress("Checking", len(errors), len(self._dev))

    def _errors(self, clips: Sequence[Utterance]) -> Iterable[int]:
        texts = self._trainer.texts((one.sound for one in clips), self._record.current)
        language = self._trainer.model.language
        return [
            compare_texts(join_words(one.words), text, language).errors
            for one, text in zip(clips, texts, strict=True)
        ]

    def _progress(self, stage: str, done: int, total: int) -> Progress:
        record, words = self._record, sum(len(one.words) for one in self._dev)
        checks = [
            Check(step, error_rate(sum(errors), words))
            for step, errors in zip(record.checked_at, record.errors, strict=False)
        ]
        return Progress(stage, done, total, record.losses, checks)
