import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from urllib.parse import quote

import click

from crowdscribe.audio.files import read_samples
from crowdscribe.audio.samples import StoredAudio
from crowdscribe.cli.language_option import language_option
from crowdscribe.cli.table_options import audio_option, column_options
from crowdscribe.engines.interface import AdaptedWords, Sentences, SpeechModel, Utterance
from crowdscribe.engines.registry import SPHINX, engine_named, load_model, sphinx_folder
from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.answer_table import read_answers
from crowdscribe.formats.audio_folder import audio_by_clip
from crowdscribe.fusion.consensus import Consensus
from crowdscribe.fusion.pipeline import fuse
from crowdscribe.fusion.settings import METHODS
from crowdscribe.text.plurals import quantity

_RECIPES = list(engine_named(SPHINX).RECIPES)
_WORTHWHILE_PERPLEXITY = 0.97  # of the base model's

report = partial(click.echo, err=True)


@click.command("adapt", context_settings={"show_default": True})
@click.argument("answers", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@audio_option
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), required=True, help="The folder to write."
)
@click.option("--fusion", type=click.Choice(METHODS), default="best", help="How to fuse answers.")
@click.option(
    "--adaptation",
    type=click.Choice(_RECIPES),
    default=_RECIPES[0],
    help="global and per-phone are one pass of MLLR; map is MLLR, then MAP.",
)
@click.option(
    "--model",
    metavar="MODEL",
    help="The base: a Sphinx model's folder, or sphinx for the bundled English one.",
)
@language_option("The language of the model and the text.")
@click.option("--per-speaker", is_flag=True, help="Write a model for each, as OUTPUT/SPEAKER.")
@click.option("--acoustic-only", is_flag=True, help="Leave the language model as it is.")
@column_options
def adapt_command(
    answers: Path,
    audio: Path | None,
    output: Path,
    fusion: str,
    adaptation: str,
    model: str | None,
    language: str,
    per_speaker: bool,
    acoustic_only: bool,
    columns: dict[str, str],
) -> None:
    """Adapt a speech model to your audio and its transcripts.

    ANSWERS is a table with the columns clip, worker and text; without worker, it has one trusted
    transcript for each clip. The output is a folder for `transcribe --model` and pocketsphinx.
    """
    if audio is None:
        raise click.UsageError("adapt needs --audio: a folder or a ZIP with a file for each clip")
    base_folder = sphinx_folder(model, "`adapt`")
    rows = read_answers(answers, columns=columns, language=language)
    files = audio_by_clip(audio, {row.clip for row in rows})
    if not files:
        raise InputError(f"{audio}: no file is named after a clip of {answers}")
    heard = [row for row in rows if row.clip in files]
    groups = _by_speaker(heard, answers, output) if per_speaker else {output: sorted(files)}
    for folder in groups:
        engine_named(SPHINX).check_destination(folder)
    base = load_model(base_folder, language)

    # Only answers that compete need the audio's help.
    contested = len(heard) > len(files) and fusion in ("best", "weighted")
    report(f"Fusing {quantity(len(rows), 'answer')}")
    fused = fuse(
        rows,
        method=fusion,
        language=language,
        audio=audio if contested else None,
        drafts={},
        model=(base_folder or SPHINX) if contested else None,
    )
    spoken = {clip: one for clip, one in fused.items() if one.language == language and one.words}
    usable = {clip: one for clip, one in spoken.items() if not one.has_gap}
    for count, cause in [
        (len(fused) - len(files), "no audio"),
        (len(fused) - len(spoken), f"no words in the language {language!r}"),
        (len(spoken) - len(usable), "a gap, such as [inaudible]"),
    ]:
        if count:
            report(f"Left out {count} of {quantity(len(fused), 'clip')}, with {cause}")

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


def _by_speaker(rows: Iterable[Answer], table: Path, output: Path) -> dict[Path, list[str]]:
    marks: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        marks[row.clip].update([row.speaker] if row.speaker else [])
    groups = defaultdict(list)
    for clip, speakers in sorted(marks.items()):
        if not speakers:
            raise InputError(f"{table}: clip {clip!r} has no speaker, which --per-speaker needs")
        speaker = max(sorted(speakers), key=speakers.__getitem__)
        groups[output / quote(speaker, safe=" ").replace(".", "%2E")].append(clip)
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
