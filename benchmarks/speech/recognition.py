"""The neural recognisers' speed, memory and accuracy, beside their peers.

    python -m benchmarks.speech.recognition CORPORA WORK [PART...]

The parts are parakeet, whisper, length, workers, accuracy and turbo.
Each system has a fresh process and one thread. `workers` needs two idle cores. `accuracy` scores
the drafts that `benchmarks.fusion.drafts.material` has left in WORK.
"""

import argparse
import multiprocessing
import resource
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import accumulate
from pathlib import Path
from threading import Barrier
from typing import NamedTuple

import numpy as np

from benchmarks.fusion.drafts.material import SOURCES, records
from benchmarks.speech.data import SpokenClip, read_clips
from crowdscribe import score
from crowdscribe.audio.files import flac_bytes, read_samples, stream_samples
from crowdscribe.audio.samples import SAMPLE_RATE
from crowdscribe.engines.registry import PARAKEET, WHISPER, drafting_model
from crowdscribe.engines.streams import recognise_recording
from crowdscribe.formats.draft import Draft

BASE = "openai/whisper-base"
_BARE = str.maketrans("áéíóúÁÉÍÓÚ", "aeiouAEIOU")
SPAWN = multiprocessing.get_context("spawn")

Transcriber = Callable[[Path], str]
System = Callable[[], Transcriber]


class Run(NamedTuple):
    texts: dict[str, str]
    loading: float  # CPU seconds, with the imports
    working: float
    gigabytes: float  # at the peak


def ours(name: str, language: str = "en") -> Transcriber:
    recogniser = drafting_model(name, language).recogniser()
    recogniser.recognise(np.zeros(0, np.int16))  # which loads the weights
    return lambda path: recognise_recording(recogniser, stream_samples(path)).text


def stock(name: str) -> Transcriber:
    import torch
    import transformers

    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    warnings.simplefilter("ignore")
    pipeline = transformers.pipeline("automatic-speech-recognition", name, device="cpu")
    # The pipeline's own default is a beam of five.
    options = {"generate_kwargs": {"language": "en", "num_beams": 1}} if "whisper" in name else {}
    return lambda path: str(pipeline(_floats(path), **options)["text"])


def faster_whisper(folder: Path) -> Transcriber:
    """With word times and probabilities, as ours gives."""
    from faster_whisper import WhisperModel

    model = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=1)
    options = {"beam_size": 1, "temperature": 0}
    return lambda path: "".join(
        segment.text
        for segment in model.transcribe(_floats(path), "en", word_timestamps=True, **options)[0]
    )


def _convert(name: str, folder: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    converter = TransformersConverter(
        name, copy_files=["tokenizer.json", "preprocessor_config.json"]
    )
    converter.convert(str(folder), quantization="int8", force=True)


def _floats(path: Path) -> np.ndarray:
    return read_samples(path).astype(np.float32) / 32_768


def _measure(system: System, clips: Sequence[SpokenClip]) -> Run:
    began = time.process_time()
    transcribe = system()
    loaded = time.process_time()
    texts = {clip.name: transcribe(clip.audio) for clip in clips}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return Run(texts, loaded - began, time.process_time() - loaded, peak)


def _apart(work: Callable, *arguments: object):
    with ProcessPoolExecutor(1, SPAWN) as pool:
        return pool.submit(work, *arguments).result()


def _report(label: str, system: System, clips: Sequence[SpokenClip], language: str = "en") -> None:
    run, seconds = _apart(_measure, system, clips), sum(clip.seconds for clip in clips)
    print(
        f"{label}: {len(clips)} clips, {seconds:.0f} s in {run.working:.1f} CPU s, "
        f"{seconds / run.working:.2f} s of audio a CPU second; loading {run.loading:.1f} CPU s; "
        f"peak {run.gigabytes:.2f} GB; WER {_wer(clips, run.texts, language):.2f}",
        flush=True,
    )


def _wer(clips: Sequence[SpokenClip], texts: dict[str, str], language: str) -> float:
    return score({clip.name: " ".join(clip.gold) for clip in clips}, texts, language).wer


def _sample(corpora: Path, seconds: float) -> list[SpokenClip]:
    """Seeded, and each short enough for Whisper's one window."""
    clips = [clip for clip in read_clips(corpora / "librispeech") if clip.seconds < 30]
    clips = [clips[at] for at in np.random.default_rng(0).permutation(len(clips))]
    before = accumulate((clip.seconds for clip in clips), initial=0)
    return [clip for clip, start in zip(clips, before, strict=False) if start < seconds]


def parakeet(corpora: Path, work: Path) -> None:
    clips = _sample(corpora, 300)
    _report("Parakeet, ours", partial(ours, PARAKEET), clips)
    _report("Parakeet, transformers", partial(stock, PARAKEET), clips)


def whisper(corpora: Path, work: Path) -> None:
    clips, converted = _sample(corpora, 150), work / "faster-whisper-base"
    if not (converted / "model.bin").exists():
        _apart(_convert, BASE, converted)
    _report("Whisper base, ours", partial(ours, BASE), clips)
    _report("Whisper base, transformers", partial(stock, BASE), clips)
    _report("Whisper base, faster-whisper", partial(faster_whisper, converted), clips)


def length(corpora: Path, work: Path) -> None:
    """One file of a minute's clips, and one with the same ten times over."""
    clips = _sample(corpora, 50)
    sound = np.concatenate([read_samples(clip.audio) for clip in clips])
    gold = tuple(word for clip in clips for word in clip.gold)
    for times in (1, 10):
        path = work / f"joined-{times}.flac"
        path.write_bytes(flac_bytes(np.tile(sound, times)))
        joined = SpokenClip("joined", "", times * len(sound) / SAMPLE_RATE, gold * times, path)
        _report(f"One file, {times} times", partial(ours, PARAKEET), [joined])


def _worker(number: int, clips: Sequence[SpokenClip], together: Barrier) -> list[float]:
    """The seconds that it took alone, if it is the first, and then beside the other."""
    transcribe, seconds = ours(PARAKEET), []
    transcribe(clips[-1].audio)
    for workers in (1, 2):
        together.wait()
        began = time.perf_counter()
        for clip in clips if number < workers else ():
            transcribe(clip.audio)
        seconds.append(time.perf_counter() - began)
    return seconds


def workers(corpora: Path, work: Path) -> None:
    clips = _sample(corpora, 100)
    with SPAWN.Manager() as manager, ProcessPoolExecutor(2, SPAWN) as pool:
        run = partial(_worker, clips=clips, together=manager.Barrier(2, timeout=600))
        one, two = np.max(list(pool.map(run, range(2))), axis=0)
    print(
        f"One worker took {one:.1f} s, and two took {two:.1f} s for twice as much: "
        f"{2 * one / two:.2f} times as fast"
    )


def accuracy(corpora: Path, work: Path) -> None:
    for source in SOURCES:
        if source.machine == "parakeet" and source.condition in ("clean", "accented", "spanish"):
            made = list(records(corpora, work, source))
            texts = {clip.name: Draft.from_json(record["draft"]).text for clip, record in made}
            wer = _wer([clip for clip, _ in made], texts, source.language) if made else np.nan
            print(f"{source.corpus}: {len(made)} clips, WER {wer:.2f}")
            if made and source.language == "es":  # Its script lacks many accents.
                said = {clip.name: " ".join(clip.gold).translate(_BARE) for clip, _ in made}
                heard = {clip: text.translate(_BARE) for clip, text in texts.items()}
                print(f"  without accents, WER {score(said, heard, 'es').wer:.2f}")


def turbo(corpora: Path, work: Path) -> None:
    """Only enough to show its cost."""
    clips = [clip for clip in read_clips(corpora / "spanish", "es") if 5 < clip.seconds < 15]
    _report("Whisper large-v3-turbo", partial(ours, WHISPER, "es"), clips[:3], "es")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (parakeet, whisper, length, workers, accuracy, turbo)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for part in [parts[name] for name in arguments.parts or parts]:
        part(arguments.corpora, arguments.work)
