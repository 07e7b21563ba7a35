"""Every measure of a set of transcripts against their references."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

from crowdscribe.errors import InputError
from crowdscribe.text.equivalence.respelling import as_spelled_in
from crowdscribe.text.languages import checked_language, code_or_mixed
from crowdscribe.text.metrics.bleu import corpus_bleu
from crowdscribe.text.metrics.error_rates import Comparison, character_errors, compare, error_rate
from crowdscribe.text.normalise import spoken_words
from crowdscribe.text.words import join_words


@dataclass(frozen=True, slots=True)
class Score:
    """Rates in percent, then the counts behind them."""

    wer: float  # over all words
    mean_wer: float  # the mean of each clip's WER
    ser: float  # clips with any error
    cer: float  # over all characters, spaces included
    bleu: float
    f_measure: float  # harmonic mean of the precision and the recall of aligned words
    clips: int
    words: int
    substitutions: int
    deletions: int
    insertions: int


def compare_texts(reference: str, hypothesis: str, language: str) -> Comparison:
    """By their spoken words. Another spelling of the same thing is no error."""
    return compare(*_alike(reference, hypothesis, code_or_mixed(language) or ""))


def _alike(reference: str, hypothesis: str, language: str) -> tuple[list[str], list[str]]:
    said = spoken_words(reference, language)
    return said, as_spelled_in(said, spoken_words(hypothesis, language), language)


def score(
    reference: Mapping[str, str], hypothesis: Mapping[str, str], language: str = "en"
) -> Score:
    """Compare texts by clip, in their spoken form. A clip that `hypothesis` lacks is empty."""
    if not reference:
        raise InputError("the reference has no clips")
    code = checked_language(language)
    clips = [_alike(text, hypothesis.get(clip, ""), code) for clip, text in reference.items()]
    comparisons = [compare(said, heard) for said, heard in clips]
    characters = sum(len(join_words(said)) for said, _ in clips)
    words = sum(comparison.words for comparison in comparisons)
    both_lengths = words + sum(len(heard) for _, heard in clips)
    hits = sum(comparison.hits for comparison in comparisons)
    return Score(
        wer=100 * error_rate(sum(comparison.errors for comparison in comparisons), words),
        mean_wer=100 * fmean(comparison.wer for comparison in comparisons),
        ser=100 * fmean(comparison.errors > 0 for comparison in comparisons),
        cer=100 * error_rate(sum(map(character_errors, comparisons)), characters),
        bleu=100 * corpus_bleu(clips),
        f_measure=200 * hits / both_lengths if both_lengths else 100.0,
        clips=len(clips),
        words=words,
        substitutions=sum(comparison.substitutions for comparison in comparisons),
        deletions=sum(comparison.deletions for comparison in comparisons),
        insertions=sum(comparison.insertions for comparison in comparisons),
    )
