"""What a glossary gains on its own words, and costs on the rest.

    python -m benchmarks.speech.glossary CORPORA WORK [fit|recogniser|fusion|tuning]...

The glossary has the rare words of LibriSpeech's clips, among ten times as many that are not said.
A word is rare if it is not among English's 5,000 commonest, as in Le et al. (2021). `fit` and
`tuning` use nine speakers, and the figures are of the other five.
"""

import json
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import wordfreq
from scipy.optimize import minimize

from benchmarks.fusion.drafts.material import HELD_OUT_SPEAKERS, SOURCES, drafted_of, records
from benchmarks.speech.data import SpokenClip
from crowdscribe.audio.files import read_samples
from crowdscribe.engines import steering
from crowdscribe.engines.drafting import draft_of
from crowdscribe.engines.interface import HeardWord, Hypothesis
from crowdscribe.engines.registry import PARAKEET, drafting_model
from crowdscribe.engines.threads import map_in_threads
from crowdscribe.engines.training_folder import TrainingFolder
from crowdscribe.formats.draft import Draft
from crowdscribe.fusion.pipeline import Pipeline
from crowdscribe.fusion.settings import Settings
from crowdscribe.text.glossary import Glossary, glossary_of
from crowdscribe.text.metrics.scoring import compare_texts
from crowdscribe.text.words import join_words
from testkit.crowd_data import read_set

_COMMON, _UNSAID = 5000, 10
_CLEAN = next(one for one in SOURCES if str(one) == "parakeet-clean")


@cache
def rare_and_glossary(corpora: Path) -> tuple[set[str], Glossary]:
    """The words that are not said are as rare: other books', and then a word list's."""
    common = set(wordfreq.top_n_list("en", _COMMON))

    def rare_in(name: str) -> set[str]:
        texts = read_set(corpora, name).gold.values()
        return {word for text in texts for word in text.split()} - common

    rare = rare_in("librispeech")
    unsaid = sorted((rare_in("dev-clean") | rare_in("dev-other")) - rare)
    listed = {word for word in wordfreq.top_n_list("en", 100_000) if word.isalpha()}
    more = sorted(listed - common - rare - set(unsaid))
    unsaid += Random(0).sample(more, _UNSAID * len(rare) - len(unsaid))
    return rare, glossary_of(tuple(sorted([*rare, *unsaid])), "en")


def errors(gold: Sequence[str], text: str, rare: set[str]) -> np.ndarray:
    """On rare words and on the rest, and then the number of each. An insertion is its own."""
    counts = np.zeros(4, int)
    for said, heard in compare_texts(" ".join(gold), text, "en").pairs:
        kind = (said or heard) not in rare
        counts[[kind, kind + 2]] += said != heard, said is not None
    return counts


def _report(label: str, clips: Sequence[SpokenClip], rare: set[str], *texts: Mapping) -> None:
    plain, steered = (sum(errors(c.gold, own[c.name], rare) for c in clips) for own in texts)
    print(
        f"{label}, {len(clips)} clips: {plain[0]} -> {steered[0]} errors on {plain[2]} rare words "
        f"({1 - steered[0] / plain[0]:.0%} fewer); {plain[1]} -> {steered[1]} on {plain[3]} others",
        flush=True,
    )


def _drafts(corpora: Path, work: Path, held_out: bool) -> dict[SpokenClip, Draft]:
    return {
        clip: drafted_of(_CLEAN, record).draft
        for clip, record in records(corpora, work, _CLEAN)
        if (clip.speaker in HELD_OUT_SPEAKERS) == held_out
    }


def fit(corpora: Path, work: Path) -> None:
    """On a hundred clips with an error on a rare word. A harm stands for those of all clips."""
    (rare, glossary), kept = rare_and_glossary(corpora), TrainingFolder(work / "glossary")
    model, drafts = drafting_model(PARAKEET, "en"), _drafts(corpora, work, held_out=False)
    missed = [clip for clip, draft in drafts.items() if errors(clip.gold, draft.text, rare)[0]]
    harm = sum(clip.seconds for clip in drafts) / sum(clip.seconds for clip in missed)
    clips = missed[:100]
    steering.WEIGHTS = (0,) * len(steering.WEIGHTS)  # So that no proposal is passed over.

    def rows_of(clip: SpokenClip) -> list[list[float]]:
        heard = [
            HeardWord(w.start, w.end, w.text, {w.text: w.confidence}) for w in drafts[clip].words
        ]
        found = steering.proposals(heard, glossary)

        def gains() -> bytes:
            aligner = model.aligner(read_samples(clip.audio))
            return json.dumps(
                [p.gain for p in steering.judged(found, heard, aligner, "en")]
            ).encode()

        key, rows = repr([clip.name, [one[:2] for one in found]]), []
        before = errors(clip.gold, drafts[clip].text, rare)[:2].sum()
        for one, gain in zip(
            found, json.loads(kept.cached(key, gains)) if found else [], strict=True
        ):
            words = [word.word for word in heard]
            words[one.places.start : one.places.stop] = one.term.words
            change = errors(clip.gold, join_words(words), rare)[:2].sum() - before
            weight = abs(change) * (1 if change < 0 else harm)
            rows.append([change < 0, weight, *one._replace(gain=gain).features])
        return rows

    table = np.array([row for rows in map_in_threads(rows_of, clips, 2) for row in rows])
    signs, weights, features = 2 * table[:, 0] - 1, table[:, 1], table[:, 2:]

    def loss(fitted: np.ndarray) -> float:
        return weights @ np.logaddexp(0, -signs * (features @ fitted)) + 0.02 * fitted @ fitted

    fitted = minimize(loss, np.zeros(features.shape[1])).x
    taken = features @ fitted > 0
    print(f"WEIGHTS = {tuple(fitted.round(2).tolist())}")
    total = sum(errors(clip.gold, drafts[clip].text, rare)[0] for clip in clips)
    print(
        f"Of {total} errors on rare words, {weights[signs > 0].sum():.0f} have a proposal; those "
        f"taken mend {weights[taken & (signs > 0)].sum():.0f}, "
        f"and make {weights[taken & (signs < 0)].sum():.0f}"
    )


def _steered(corpora: Path, work: Path, clips: Sequence[SpokenClip]) -> dict[str, Draft]:
    model, kept = drafting_model(PARAKEET, "en"), TrainingFolder(work / "glossary")
    glossary = rare_and_glossary(corpora)[1]
    recogniser = steering.SteeredRecogniser(model, model.recogniser(), glossary)

    def drafted(clip: SpokenClip) -> tuple[str, Draft]:
        def made() -> bytes:
            heard: Hypothesis = recogniser.recognise(read_samples(clip.audio))
            return json.dumps(draft_of(heard).to_json()).encode()

        found = kept.cached(f"{clip.name} {steering.WEIGHTS}", made)
        return clip.name, Draft.from_json(json.loads(found))

    return dict(map_in_threads(drafted, clips, 2))


def recogniser(corpora: Path, work: Path) -> None:
    (rare, glossary), plain = rare_and_glossary(corpora), _drafts(corpora, work, held_out=True)
    print(f"{len(rare)} rare words in a glossary of {len(glossary.spellings)}")
    steered = _steered(corpora, work, list(plain))
    before = {clip.name: draft.text for clip, draft in plain.items()}
    _report("Parakeet", list(plain), rare, before, {c: one.text for c, one in steered.items()})


def fusion(corpora: Path, work: Path, held_out: bool = True) -> None:
    (rare, glossary), clips = rare_and_glossary(corpora), list(_drafts(corpora, work, held_out))
    names = {clip.name for clip in clips}
    for count in (1, 3, 7):
        answers = [
            one for one in read_set(corpora, "librispeech").first(count) if one.clip in names
        ]
        texts = (
            {one.clip: one.text for one in Pipeline(answers, Settings(), glossary=own).summaries()}
            for own in ((), glossary.spellings.values())
        )
        _report(f"{count} answers", clips, rare, *texts)


def tuning(corpora: Path, work: Path) -> None:
    fusion(corpora, work, held_out=False)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (fit, recogniser, fusion, tuning)}
    for part in sys.argv[3:] or ("recogniser", "fusion"):
        parts[part](Path(sys.argv[1]), Path(sys.argv[2]))
