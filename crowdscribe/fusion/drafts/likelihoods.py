"""How likely the drafting model finds each word that people typed."""

from collections.abc import Iterable

from crowdscribe.engines.interface import Aligner
from crowdscribe.formats.draft import Draft
from crowdscribe.fusion.drafts.drafted import Likelihoods
from crowdscribe.text.equivalence.respelling import as_spelled_in
from crowdscribe.text.normalise import spoken_words

LIKELIHOODS_VERSION = 1  # for cache keys: raise it whenever the same clip would measure differently


def measure_likelihoods(
    draft: Draft, texts: Iterable[str], aligner: Aligner, language: str
) -> Likelihoods:
    """Of the draft, and of these answers. Sphinx has no such probabilities, and gives none."""
    drafted = spoken_words(draft.text, language)
    wordings = sorted({" ".join(drafted), *(wording(text, drafted, language) for text in texts)})
    alignments = aligner.align_all(one.split() for one in wordings)
    return {
        one: [round(log_prob, 2) for log_prob in alignment.log_probs]
        for one, alignment in zip(wordings, alignments, strict=True)
        if alignment and alignment.log_probs
    }


def wording(text: str, drafted: list[str], language: str) -> str:
    """An answer's spoken words, in the draft's spelling of the same things."""
    return " ".join(as_spelled_in(drafted, spoken_words(text, language), language))
