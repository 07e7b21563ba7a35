"""Our trainer beside a plain `transformers` loop with the same adapters, batches and rates.

    python -m benchmarks.tuning.speed CORPORA WORK [TRAINING_CLIPS DEV_CLIPS]

Each has a fresh process and starts from nothing kept. The time runs from loading the model to each
check of the dev WER, and leaves the checks out.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.speech.data import SpokenClip
from benchmarks.tuning.sets import Speech
from crowdscribe import score
from crowdscribe.audio.files import read_samples
from crowdscribe.engines.interface import Utterance
from crowdscribe.engines.registry import PARAKEET, drafting_model
from crowdscribe.engines.training_folder import TrainingFolder

Clips = list[SpokenClip]
Point = tuple[int, float, float]  # a step, the CPU seconds up to it, and the dev WER


def ours(train: Clips, dev: Clips) -> Iterator[Point]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, spent, last = TrainingFolder(Path(scratch)), 0.0, time.process_time()
        lesson = [
            [Utterance(folder.sound(c.name, partial(read_samples, c.audio)), c.gold) for c in own]
            for own in (train, dev)
        ]
        for progress in drafting_model(PARAKEET, "en").trainer().training(*lesson).run():
            spent += (time.process_time() - last) * (progress.stage != "Checking")
            last = time.process_time()
            if progress.stage == "Checking" and progress.done == progress.total:
                yield progress.checks[-1].step, spent, 100 * progress.checks[-1].wer


def plain(train: Clips, dev: Clips) -> Iterator[Point]:
    import torch
    from peft import LoraConfig, inject_adapter_in_model
    from transformers import AutoProcessor, ParakeetForTDT

    from crowdscribe.engines.neural.adapter import RANK
    from crowdscribe.engines.neural.languages import is_foreign
    from crowdscribe.engines.neural.training import adapters, loop, schedule

    torch.set_num_threads(1)
    spent = -time.process_time()
    processor = AutoProcessor.from_pretrained(PARAKEET)
    model = ParakeetForTDT.from_pretrained(PARAKEET).eval()
    top = r"encoder\.layers\.([89]|[12]\d)\.(self_attn\.[qkvo]_proj|feed_forward\d\.linear\d)"
    inject_adapter_in_model(
        LoraConfig(r=RANK, lora_alpha=RANK, target_modules=f"{top}|encoder_projector"), model
    )
    groups = [
        {"params": [part.default.weight], "pace": pace}
        for layer in model.modules()
        if hasattr(layer, "lora_A")
        for part, pace in [
            (layer.lora_A, 1),
            (layer.lora_B, float(layer.weight.std()) / adapters.USUAL_SIZE),
        ]
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0)
    texts = processor.batch_decode([[token] for token in range(model.config.blank_token_id)])
    foreign = [token for token, text in enumerate(texts) if is_foreign(text, "en")]
    model.generation_config.suppress_tokens += foreign  # It too is held to English.

    def sounds(clips: Clips) -> list:
        return [read_samples(clip.audio) / 32_768 for clip in clips]

    def dev_wer() -> float:
        heard = {}
        for clip in dev:
            found = model.generate(**processor(sounds([clip]), sampling_rate=16_000))
            heard[clip.name] = processor.batch_decode(found.sequences, skip_special_tokens=True)[0]
        return score({clip.name: " ".join(clip.gold) for clip in dev}, heard).wer

    batches = schedule.batches_of(range(len(train)))
    for step, batch in enumerate(batches, 1):
        clips = [train[at] for at in batch]
        said = [" ".join(clip.gold).capitalize() + "." for clip in clips]
        model(**processor(sounds(clips), text=said, sampling_rate=16_000)).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), loop.LARGEST_GRADIENT)
        for group in optimiser.param_groups:
            group["lr"] = schedule.rate_at(step - 1, len(batches)) * group["pace"]
        optimiser.step()
        optimiser.zero_grad()
        if step in (-(-len(batches) // 2), len(batches)):
            spent += time.process_time()
            yield step, spent, dev_wer()
            spent -= time.process_time()


def _report(system, train: Clips, dev: Clips) -> None:
    for step, seconds, wer in system(train, dev):
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        line = f"step {step}: {seconds:.0f} CPU s, dev WER {wer:.1f}, peak {peak:.1f} GB"
        print(f"{system.__name__}, {line}", flush=True)


def main(corpora: Path, work: Path, clips: int = 160, dev_clips: int = 60) -> None:
    speech = Speech(corpora, work, "accented")
    dev = [clip for clip in speech.clips if clip.name in speech.dev][:dev_clips]
    train = Random(0).sample([c for c in speech.clips if c.name not in speech.dev], clips)
    print(f"{sum(clip.seconds for clip in train) / 60:.1f} minutes, and {len(dev)} dev clips")
    for system in (ours, plain):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pool.submit(_report, system, train, dev).result()


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
