"""What every engine offers. Samples and words go in, and plain values come out."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol, Self

from crowdscribe.audio.samples import Audio, Samples, Seconds
from crowdscribe.text.ngrams.trigrams import Trigrams
from crowdscribe.text.words import join_words

FAINTEST = 1e-5  # the least probability of a rival

Sentences = Sequence[Sequence[str]]


class HeardWord(NamedTuple):
    start: Seconds
    end: Seconds
    word: str
    # Once it is settled, the probabilities of the words that fit its time, itself among them.
    rivals: dict[str, float] | None = None

    @property
    def confidence(self) -> float | None:
        return self.rivals.get(self.word, 0) if self.rivals else None


class Hypothesis(NamedTuple):
    language: str
    words: list[HeardWord]  # with case and punctuation, where the model writes them
    missed: float = 0  # how many words it expects to have left out

    @property
    def text(self) -> str:
        return join_words(each.word for each in self.words)


class Recogniser(Protocol):
    """Slow to build, so keep it for many clips. A result never depends on earlier clips."""

    def recognise(self, clip: Samples) -> Hypothesis: ...


class PartialHypothesis(NamedTuple):
    """A listener's news. `tentative` follows all that is settled, and replaces the last."""

    settled: list[HeardWord]
    tentative: list[HeardWord]
    settled_until: Seconds
    heard_until: Seconds


class Listener(Protocol):
    """Recognises a stream. Give it the sound in blocks, in order."""

    def hear(self, start: Seconds, samples: Samples) -> PartialHypothesis: ...

    def steer(self, terms: Sequence[str]) -> None:
        """A glossary, in place of the last. An engine may leave it to the captions' spelling."""

    def finish(self) -> PartialHypothesis:
        """Settles all that it has heard. More may follow."""


class AlignedWord(NamedTuple):
    word: str
    start: Seconds
    end: Seconds
    fit: float  # nats a frame above the likeliest sounds of any text: -3 is poor


class Alignment(NamedTuple):
    log_likelihood: float  # in nats; comparable between transcripts of one clip
    words: tuple[AlignedWord, ...]
    # From a model of text given sound: each word's given those before it, and then the end's.
    log_probs: tuple[float, ...] | None = None


class Variant(NamedTuple):
    """A transcript with `words` in place of its [start:stop]."""

    start: int
    stop: int
    words: tuple[str, ...]


class Aligner(Protocol):
    """Of one clip. None stands for a wording that cannot be aligned with it."""

    def align(self, words: Sequence[str]) -> Alignment | None: ...

    def align_all(self, transcripts: Iterable[Sequence[str]]) -> list[Alignment | None]: ...

    def variant_gains(
        self, words: Sequence[str], variants: Sequence[Variant]
    ) -> list[float | None]:
        """Each variant's log-likelihood less that of `words`."""


@dataclass(frozen=True, slots=True, eq=False)
class Utterance:
    sound: Audio
    words: Sequence[str]
    weights: Sequence[float] | None = None  # each word's chance of being right


class Pass(NamedTuple):
    """One run over the training speech."""

    name: str
    label: str
    has_prior: bool = False  # which is chosen on held-out speech


class Recipe(NamedTuple):
    passes: tuple[Pass, ...]
    fits_band: bool = False  # before the passes


class AdaptedWords(NamedTuple):
    """Both perplexities are over the dev words that the base model knows, so they compare."""

    write: Callable[[Path], None]  # into a folder, for `SpeechModel.with_words`
    new_words: int
    weight: float = 0  # the new text's share of the language model
    base_perplexity: float | None = None
    perplexity: float | None = None


class Trainer(Protocol):
    """Adapts one model, which it leaves as it is."""

    def adapt(
        self, utterances: Sequence[Utterance], recipe: str, report: Callable[[str], None]
    ) -> "SpeechModel":
        """A whole recipe in one process. The next three methods spread one over many."""

    def fit_band(self, utterances: Iterable[Utterance]) -> "SpeechModel | None":
        """A model for speech of a narrower band, if this speech needs one."""

    def accumulate(self, utterances: Iterable[Utterance]) -> bytes:
        """The statistics of one chunk of a pass."""

    def estimate(
        self, step: Pass, chunks: Iterable[bytes], dev: Iterable[Utterance]
    ) -> "SpeechModel":
        """From statistics that the last pass's model accumulated, always in the same order."""

    def oov_rate(self, words: Iterable[str]) -> float: ...

    def adapt_dictionary(self, words: Iterable[str]) -> AdaptedWords: ...

    def adapt_language_model(
        self, sentences: Sentences, weight: float | None = None, dev: Sentences = ()
    ) -> AdaptedWords:
        """And the dictionary with it. With no `weight`, it is tuned."""


class Check(NamedTuple):
    step: int  # 0 is the base
    wer: float  # on the dev clips, as a fraction


class Progress(NamedTuple):
    stage: str  # "Listening" to the training clips, "Training", or "Checking" on the dev clips
    done: int  # the stage's clips or steps
    total: int
    losses: Sequence[float]  # of each step so far, in nats a token
    checks: Sequence[Check]


class Tuned(NamedTuple):
    """The lists have a number for each dev clip."""

    adapter: bytes  # which changes nothing, unless it has `improved`
    improved: bool
    base_errors: list[int]
    errors: list[int]  # at the best check of the training, whether or not that was kept
    words: list[int]
    left_out: int  # training clips that were too long, had no voice, or had too many words


class Training(Protocol):
    def run(self) -> Iterator[Progress]:
        """Each piece takes a few seconds. A checkpoint may be taken after any of them."""

    def checkpoint(self) -> bytes: ...

    def result(self) -> Tuned:
        """Once `run` has ended."""


class FineTuner(Protocol):
    """A neural model's trainer. Give it `StoredAudio` that has a cache, or it is far slower."""

    def training(
        self, train: Sequence[Utterance], dev: Sequence[Utterance], checkpoint: bytes | None = None
    ) -> Training:
        """From the start, or from a checkpoint of the same model and clips."""

    def transcribe(self, clips: Iterable[Audio], adapter: bytes | None = None) -> Iterator[str]:
        """By the base, or by a model tuned from it. They share what is cached of each clip."""


class DraftingModel(Hashable, Protocol):
    """What any engine's model can do. It can be pickled, to listen in another process."""

    @property
    def language(self) -> str: ...

    @property
    def fingerprint(self) -> str:
        """Equal for equal content, wherever the files are."""

    @property
    def can_recognise(self) -> bool:
        """If not, it only aligns, until a trainer gives it a language model."""

    def recogniser(self, thorough: bool = False) -> Recogniser: ...

    def aligner(self, clip: Audio) -> Aligner: ...

    def listener(self) -> Listener: ...

    def trigrams(self) -> Trigrams | None: ...


class SpeechModel(DraftingModel, Protocol):
    """One that is adapted in passes, and has a dictionary and perhaps a language model."""

    def trainer(self) -> Trainer: ...

    def changes_from(self, base: Self) -> bytes:
        """What `base.with_changes` needs to rebuild this model's acoustics exactly."""

    def with_changes(self, changes: bytes) -> Self: ...

    def with_words(self, folder: Path) -> Self: ...

    def save(self, folder: Path, *, afresh: bool = False) -> None:
        """The whole folder or nothing. With `afresh`, no byte of a stranger's file is copied."""


class Engine(Protocol):
    """A module that loads quickly: its models import what is heavy when they first need it."""

    RECIPES: Mapping[str, Recipe]  # the default first
    RECIPES_VERSION: int  # in the key of each cached pass

    def load_model(self, folder: Path | None, language: str) -> SpeechModel:
        """From a folder that a model has saved, or else the engine's own for the language."""

    def find_model(self, folder: Path, language: str) -> SpeechModel:
        """From someone else's files, however they are laid out."""

    def check_destination(self, folder: Path) -> None:
        """Refuses a place where saving a model would destroy something else."""
