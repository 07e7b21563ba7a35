import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import quote

import click

from crowdscribe.cli.language_option import language_option
from crowdscribe.cli.table_options import audio_option, column_options
from crowdscribe.engines.sphinx.acoustic.model import read_acoustic_model
from crowdscribe.engines.sphinx.adaptation.recipes import DEFAULT_RECIPE, RECIPES, Pass
from crowdscribe.engines.sphinx.adaptation.spool import AudioFiles
from crowdscribe.engines.sphinx.adaptation.statistics import Statistics
from crowdscribe.engines.sphinx.adaptation.training import adapt
from crowdscribe.engines.sphinx.features import FRAMES_PER_SECOND
from crowdscribe.engines.sphinx.model import (
    DICTIONARY,
    LANGUAGE_MODEL,
    SpeechModel,
    check_destination,
    load_model,
    save_model,
)
from crowdscribe.engines.sphinx.pronunciation.dictionary import write_dictionary
from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.answer_table import read_answers
from crowdscribe.formats.audio_folder import audio_by_clip
from crowdscribe.fusion.consensus import Consensus
from crowdscribe.fusion.pipeline import fuse
from crowdscribe.fusion.settings import METHODS
from crowdscribe.text.plurals import quantity

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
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
    type=click.Choice(list(RECIPES)),
    default=DEFAULT_RECIPE,
    help="global and per-phone are one pass of MLLR; map is MLLR, then MAP.",
)
@click.option("--model", type=FOLDER, help="The base model, if not the bundled English one.")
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
    model: Path | None,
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
    rows = read_answers(answers, columns=columns, language=language)
    files = audio_by_clip(audio, {row.clip for row in rows})
    if not files:
        raise InputError(f"{audio}: no file is named after a clip of {answers}")
    heard = [row for row in rows if row.clip in files]
    groups = _by_speaker(heard, answers, output) if per_speaker else {output: sorted(files)}
    for folder in groups:
        check_destination(folder)
    base = load_model(model, language)

    # Only answers that compete need the audio's help.
    contested = len(heard) > len(files) and fusion in ("best", "weighted")
    report(f"Fusing {quantity(len(rows), 'answer')}")
    fused = fuse(
        rows,
        method=fusion,
        language=language,
        audio=audio if contested else None,
        model=model if contested else None,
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
        adapted = {}
        for number, (folder, clips) in enumerate(groups.items()):
            chosen = {files[clip]: usable[clip] for clip in clips if clip in usable}
            report(f"Adapting {folder} on {quantity(len(chosen), 'clip')}")
            try:
                acoustic = _adapt_acoustics(base, chosen, adaptation).acoustic
            except InputError as error:
                if not per_speaker:
                    raise
                raise InputError(f"{folder.name}: {error}") from None
            adapted[folder] = Path(scratch, str(number))
            acoustic.write(adapted[folder])
        sentences = [[word.text for word in one.words] for one in usable.values()]
        worded = _adapt_words(base, sentences, Path(scratch), acoustic_only)
        for folder, written in adapted.items():
            save_model(replace(worded, acoustic=read_acoustic_model(written)), folder)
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
    utterances = AudioFiles(
        [
            (path, [word.text for word in one.words], [word.confidence for word in one.words])
            for path, one in clips.items()
        ]
    )
    adapted = adapt(base, utterances, recipe, _report_pass)
    if (front_end := adapted.acoustic.front_end) != base.acoustic.front_end:
        low, high = front_end.number("lowerf"), front_end.number("upperf")
        report(f"  The speech has a narrow band: the model listens from {low:.0f} to {high:.0f} Hz")
    return adapted


def _report_pass(step: Pass, statistics: Statistics) -> None:
    minutes = statistics.frames / FRAMES_PER_SECOND / 60
    skipped = f"; {statistics.skipped} could not be aligned" if statistics.skipped else ""
    report(f"  {step.value}: {quantity(statistics.clips, 'clip')}, {minutes:.1f} minutes{skipped}")


def _adapt_words(
    base: SpeechModel, sentences: Sequence[Sequence[str]], scratch: Path, acoustic_only: bool
) -> SpeechModel:
    words = [word for sentence in sentences for word in sentence]
    new_words = base.lexicon.new_entries(words)
    rate = base.lexicon.oov_rate(words)
    report(
        f"OOV rate {rate:.1%}; pronunciations guessed for {quantity(len(new_words), 'new word')}"
    )
    dictionary, language_model = scratch / DICTIONARY, scratch / LANGUAGE_MODEL
    if not acoustic_only:
        from crowdscribe.engines.sphinx.language_model.mixing import adapt_language_model

        mixed = adapt_language_model(sentences, base.language_model, base.lexicon)
        before, after = mixed.base_perplexity, mixed.perplexity
        helps = before and after and after < _WORTHWHILE_PERPLEXITY * before
        if helps:
            report(f"Held-out perplexity {before:.0f} to {after:.0f}, at weight {mixed.weight:.2f}")
        if helps or base.language_model is None:
            mixed.write(language_model, dictionary)
            return replace(base, dictionary=dictionary, language_model=language_model)
        report("The text does not improve the language model, which stays as it is")
    write_dictionary(dictionary, {**base.lexicon.dictionary, **new_words})
    return replace(base, dictionary=dictionary)
