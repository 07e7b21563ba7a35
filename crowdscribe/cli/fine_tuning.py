"""`adapt`, for a neural model."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Never

from tqdm import tqdm

from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import SAMPLE_RATE, StoredAudio
from crowdscribe.cli.training_clips import TrainingClips, report
from crowdscribe.engines.held_out import choose_dev, verdict_on
from crowdscribe.engines.interface import Progress, Utterance
from crowdscribe.engines.neural.adapter import holds_only_adapter
from crowdscribe.engines.neural.model import NeuralModel
from crowdscribe.engines.registry import SPHINX, drafting_model, engine_named
from crowdscribe.engines.training_folder import TrainingFolder
from crowdscribe.errors import InputError
from crowdscribe.fusion.consensus import Consensus
from crowdscribe.fusion.pipeline import Pipeline
from crowdscribe.fusion.settings import Settings
from crowdscribe.fusion.sound.clip_audio import ClipAudio
from crowdscribe.text.plurals import quantity


def fine_tune(given: TrainingClips, base_name: str | None, output: Path) -> None:
    if not holds_only_adapter(output):
        engine_named(SPHINX).check_destination(output)
    report(f"Fusing {quantity(len(given.answers), 'answer')}")
    settings = Settings(given.fusion, given.language)
    blind = given.usable(Pipeline(given.answers, settings).consensuses())
    files = {clip: path for clip, path in sorted(given.files.items()) if clip in blind}
    if not files:
        raise InputError(f"{given.table}: no clip is left to learn from")
    # A bad file should not wait behind a download, or behind training.
    keys, seconds = {}, {}
    for clip, path in files.items():
        samples = read_samples(path, allow_silence=True)
        keys[clip], seconds[clip] = (
            hashlib.sha256(samples.data).hexdigest(),
            len(samples) / SAMPLE_RATE,
        )
    base = drafting_model(base_name, given.language)
    if not isinstance(base, NeuralModel):
        raise InputError(f"{base_name}: it is not a neural model")

    scratch = output.resolve().with_name(f".{output.resolve().name}.unfinished-training")
    if scratch.exists():
        report("Going on from where it was stopped")
    folder, key = TrainingFolder(scratch), repr([base.fingerprint, keys])
    held_out = choose_dev(seconds, given.speakers())
    texts = {clip: blind[clip] for clip in files if clip not in held_out}
    if given.fusion == "best" and not given.is_trusted:
        fused = folder.cached(repr([key, given.answers]), partial(_fused, given, texts, base_name))
        texts = {clip: Consensus.from_json(one) for clip, one in json.loads(fused).items()}

    def sound(clip: str) -> StoredAudio:
        return folder.sound(keys[clip], partial(read_samples, files[clip], allow_silence=True))

    train = [_weighted(sound(clip), one, given.is_trusted) for clip, one in texts.items()]
    dev = [_weighted(sound(clip), blind[clip], is_trusted=True) for clip in sorted(held_out)]
    minutes = sum(seconds[clip] for clip in texts) / 60
    trained = f"{quantity(len(train), 'clip')} ({minutes:.1f} minutes)"
    report(f"Fine-tuning {base.origin.base} on {trained}, with {len(dev)} held out")
    with tqdm(leave=False, disable=None) as bar:  # It shows only on a terminal.
        tuned = folder.train(key, base.trainer(), train, dev, partial(_show, bar))
    cause = "no voice, too many words, or over 40 seconds (30 for Whisper)"
    if tuned.left_out == len(train):
        shutil.rmtree(scratch)
        raise InputError(f"{given.audio}: no clip could be aligned, for {cause}")
    if tuned.left_out:
        report(f"Left out {quantity(tuned.left_out, 'clip')}, with {cause}")
    judge = "the table's trusted text" if given.is_trusted else "people's blind answers"
    verdict = verdict_on(tuned, judge)
    report(verdict)
    base.save_adapted(output, tuned.adapter, f"It was trained on {trained}. {verdict}")
    shutil.rmtree(scratch)
    report(f"Wrote {output}")


def _fused(given: TrainingClips, blind: Mapping[str, Consensus], base: str | None) -> bytes:
    """With the base model's drafts, which make a better text to learn from but a partial judge."""
    report(f"Drafting {quantity(len(blind), 'clip')}")
    answers = [row for row in given.heard if row.clip in blind]
    drafts = ClipAudio(given.audio, answers, base, given.language).drafts(unanswered=False)
    fused = Pipeline(given.answers, Settings("best", given.language), drafts=drafts).consensuses()
    usable = (clip for clip in blind if fused[clip].words and not fused[clip].has_gap)
    return json.dumps({clip: fused[clip].to_json() for clip in usable}).encode()


def _weighted(sound: StoredAudio, text: Consensus, is_trusted: bool) -> Utterance:
    weights = None if is_trusted else [word.confidence for word in text.words]
    return Utterance(sound, [word.text for word in text.words], weights)


def _show(bar: "tqdm[Never]", progress: Progress) -> None:
    stage, done, total, losses, checks = progress
    if not bar.disable and bar.desc != stage:
        bar.set_description_str(stage, refresh=False)
        bar.reset(total)
    bar.update(done - bar.n)
    if stage == "Training":
        every = max(total // 10, 1)
        if done % every == 0:
            bar.clear()
            report(f"  Step {done} of {total}: loss {fmean(losses[-every:]):.3f}")
    elif stage == "Checking" and done == total > 0:
        when = f"after step {checks[-1].step}" if checks[-1].step else "of the base"
        bar.clear()
        report(f"  Held-out WER {when}: {checks[-1].wer:.1%}")
