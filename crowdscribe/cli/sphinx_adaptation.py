"""`adapt`, for a Sphinx model."""

import tempfile
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from urllib.parse import quote

from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import StoredAudio
from crowdscribe.cli.training_clips import TrainingClips, report
from crowdscribe.engines.interface import AdaptedWords, Sentences, SpeechModel, Utterance
from crowdscribe.engines.registry import SPHINX, engine_named, load_model
from crowdscribe.errors import InputError
from crowdscribe.fusion.consensus import Consensus
from crowdscribe.fusion.pipeline import fuse
from crowdscribe.text.plurals import quantity

_WORTHWHILE_PERPLEXITY = 0.97  # of the base model's


def adapt_sphinx(
    given: TrainingClips,
    base_folder: Path | None,
    output: Path,
    adaptation: str,
    per_speaker: bool,
    acoustic_only: bool,
) -> None:
    files = given.files
    groups = _by_speaker(given, output) if per_speaker else {output: sorted(files)}
    for folder in groups:
        engine_named(SPHINX).check_destination(folder)
    base = load_model(base_folder, given.language)

    # Only answers that compete need the audio's help.
    contested = len(given.heard) > len(files) and given.fusion in ("best", "weighted")
    report(f"Fusing {quantity(len(given.answers), 'answer')}")
    fused = fuse(
        given.answers,
        method=given.fusion,
        language=given.language,
        audio=given.audio if contested else None,
        drafts={},
        model=(base_folder or SPHINX) if contested else None,
    )
    usable = given.usable(fused)

    with tempfile.TemporaryDirectory() as scratch:
        changes = {}  # on disk, since there may be many speakers
        for number, (folder, clips) in enumerate(groups.items()):
            chosen = {files[clip]: usable[clip] for clip in clips if clip in usable}
            report(f"Adapting {folder} on {quantity(len(chosen), 'clip')}")
            try:
                adapted = _adapt_acoustics(base, chosen, adaptation)
            except InputError as error:
                if not per_speaker:
                    raise
                raise InputError(f"{folder.name}: {error}") from None
            changes[folder] = Path(scratch, str(number))
            changes[folder].write_bytes(adapted.changes_from(base))
        sentences = [[word.text for word in one.words] for one in usable.values()]
        _adapt_words(base, sentences, acoustic_only).write(Path(scratch))
        for folder, file in changes.items():
            base.with_changes(file.read_bytes()).with_words(Path(scratch)).save(folder)
            report(f"Wrote {folder}")


def _by_speaker(given: TrainingClips, output: Path) -> dict[Path, list[str]]:
    groups, speakers = defaultdict(list), given.speakers()
    for clip in sorted(given.files):
        if clip not in speakers:
            cause = f"clip {clip!r} has no speaker, which --per-speaker needs"
            raise InputError(f"{given.table}: {cause}")
        groups[output / quote(speakers[clip], safe=" ").replace(".", "%2E")].append(clip)
    return dict(groups)


def _adapt_acoustics(
    base: SpeechModel, clips: Mapping[Path, Consensus], recipe: str
) -> SpeechModel:
    utterances = [
        Utterance(
            StoredAudio(partial(read_samples, path, allow_silence=True)),
            [word.text for word in one.words],
            [word.confidence for word in one.words],
        )
        for path, one in clips.items()
    ]
    return base.trainer().adapt(utterances, recipe, lambda line: report(f"  {line}"))


def _adapt_words(base: SpeechModel, sentences: Sentences, acoustic_only: bool) -> AdaptedWords:
    trainer, words = base.trainer(), [word for sentence in sentences for word in sentence]
    dictionary = trainer.adapt_dictionary(words)
    guessed = quantity(dictionary.new_words, "new word")
    report(f"OOV rate {trainer.oov_rate(words):.1%}; pronunciations guessed for {guessed}")
    if not acoustic_only:
        mixed = trainer.adapt_language_model(sentences)
        before, after = mixed.base_perplexity, mixed.perplexity
        helps = before and after and after < _WORTHWHILE_PERPLEXITY * before
        if helps:
            report(f"Held-out perplexity {before:.0f} to {after:.0f}, at weight {mixed.weight:.2f}")
        if helps or not base.can_recognise:
            return mixed
        report("The text does not improve the language model, which stays as it is")
    return dictionary
