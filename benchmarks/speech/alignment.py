"""Forced alignment as a judge of answers, beside pocketsphinx's comparable mode."""

import argparse
import math
import time
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean

from pocketsphinx import Decoder
from scipy.stats import spearmanr

from benchmarks.speech.data import read_clips
from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import Samples
from crowdscribe.engines.sphinx.alignment.aligner import ClipAligner
from crowdscribe.engines.sphinx.model import SphinxModel, load_model
from crowdscribe.formats.answer_table import read_answers
from crowdscribe.text.metrics.error_rates import compare
from crowdscribe.text.normalise import spoken_words

# Only with every senone scored and nothing pruned can two transcripts' scores be compared.
COMPARABLE = {"compallsen": True, "bestpath": False, "maxhmmpf": -1}
NO_BEAMS = dict.fromkeys(("beam", "wbeam", "pbeam"), 0.0)

Answers = Sequence[Sequence[str]]


def scores_by(model: SphinxModel, samples: Samples, answers: Answers) -> list[float]:
    alignments = ClipAligner(model, samples).align_all(answers)
    return [one.log_likelihood if one else -math.inf for one in alignments]


def theirs(decoder: Decoder, samples: Samples, answers: Answers) -> list[float]:
    scores = []
    for words in answers:
        if not all(map(decoder.lookup_word, words)):  # in another script, which we refuse too
            scores.append(-math.inf)
            continue
        decoder.set_align_text(" ".join(words) or "<sil>")
        decoder.reinit_feat()
        decoder.start_utt()
        decoder.process_raw(samples.tobytes(), full_utt=True)
        decoder.end_utt()
        hypothesis = decoder.hyp()
        scores.append(hypothesis.score if hypothesis else -math.inf)
    return scores


def report(corpora: Path, every: int) -> None:
    typed = defaultdict(list)
    for answer in read_answers(corpora / "librispeech" / "crowd-7.tsv"):
        typed[answer.clip].append(spoken_words(answer.text))
    clips = read_clips(corpora / "librispeech")[::every]
    decoder = Decoder(lm=None, loglevel="FATAL", **COMPARABLE, **NO_BEAMS)
    said = (word for clip in clips for words in typed[clip.name] for word in words)
    for word, (phones, *_) in load_model().lexicon.new_entries(said).items():
        decoder.add_word(word, " ".join(phones), update=False)
    ours = partial(scores_by, load_model())
    ours(read_samples(clips[0].audio), typed[clips[0].name])  # Loads the compiled code.
    systems = {"crowdscribe": ours, "pocketsphinx": partial(theirs, decoder)}
    correlations, seconds = defaultdict(list), dict.fromkeys(systems, 0.0)
    for clip in clips:
        samples, answers = read_samples(clip.audio), typed[clip.name]
        accuracies = [-compare(clip.gold, words).wer for words in answers]
        for name, score in systems.items():
            began = time.process_time()
            scores = score(samples, answers)
            seconds[name] += time.process_time() - began
            if len(set(accuracies)) > 1:
                correlation = spearmanr(scores, accuracies).statistic if len(set(scores)) > 1 else 0
                correlations[name].append(correlation)
    print(f"{len(clips)} clips, {sum(clip.seconds for clip in clips):.0f} seconds, 7 answers each")
    for name in systems:
        print(
            f"{name}: mean Spearman {fmean(correlations[name]):.3f} over the "
            f"{len(correlations[name])} clips whose answers differ, {seconds[name]:.1f} CPU seconds"
        )
    print(f"{seconds['pocketsphinx'] / seconds['crowdscribe']:.1f} times faster")


def report_spanish(corpora: Path, every: int) -> None:
    """The prompts have no crowd answers, so a simulated one has another prompt's word for one."""
    model = load_model(corpora / "models" / "es-ptm", "es")
    clips, random = read_clips(corpora / "spanish", "es"), Random(0)
    vocabulary = sorted({word for clip in clips for word in clip.gold})
    wins = []
    for clip in (clip for clip in clips[::every] if clip.gold):
        wrong, place = list(clip.gold), random.randrange(len(clip.gold))
        wrong[place] = random.choice([word for word in vocabulary if word != wrong[place]])
        right, rival = scores_by(model, read_samples(clip.audio), [clip.gold, wrong])
        wins.append(right > rival)
    print(f"Spanish: the script outscores one wrong word in {sum(wins)} of {len(wins)} prompts")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--every", type=int, default=31, help="Take every nth clip.")
    given = parser.parse_args()
    report(given.corpora, given.every)
    report_spanish(given.corpora, every=3)
