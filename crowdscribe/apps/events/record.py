"""Reads what an event has stored, and writes it as files."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from django.db.models import Count, Q, QuerySet
from django.utils.text import slugify

from crowdscribe.apps.corpus.glossary import glossary_terms
from crowdscribe.apps.corpus.speech_models.choice import working_models
from crowdscribe.apps.corpus.speech_models.stored_files import load
from crowdscribe.apps.events.hidden_words import with_names_hidden
from crowdscribe.apps.events.models import Event, Mended, Typed, Typist
from crowdscribe.apps.privacy.rules import Rules
from crowdscribe.captions.corrections import Corrections
from crowdscribe.captions.lines import as_cues
from crowdscribe.captions.words import CaptionWord, TypedWord
from crowdscribe.engines.interface import SpeechModel
from crowdscribe.formats.tables.writer import spreadsheet_lines
from crowdscribe.formats.writers.subtitles.files import Cue, to_srt, to_webvtt

FORMATS = {"vtt": "WebVTT", "srt": "SRT", "txt": "Text", "tsv": "Typed words (TSV)"}
_WORKER = attrgetter("worker")


def speech_model(event: Event) -> SpeechModel | None:
    parts = working_models(event.project).get(event.language)
    return load(parts) if parts else None


def _typed_so_far(event: Event) -> QuerySet[Typed]:
    words = Typed.objects.filter(typist__event=event)
    if event.simulated and event.seconds is not None:  # It may have been ended early.
        words = words.filter(time__lte=max(event.seconds, (event.progress or {}).get("clock", 0)))
    return words


def typists_with_counts(event: Event) -> QuerySet[Typist]:
    count = Count("words", filter=Q(words__in=_typed_so_far(event)))
    return event.typists.annotate(word_count=count).order_by("pk")


def typed_words(event: Event) -> list[TypedWord]:
    words = _typed_so_far(event).filter(typist__removed=False)
    rows = words.order_by("time", "pk").values_list("typist__name", "time", "word")
    return [TypedWord(*row) for row in rows]


def corrections(event: Event) -> QuerySet[Mended]:
    return Mended.objects.filter(typist__event=event, typist__removed=False)


def hidden_corrections(event: Event, rows: Iterable[Mended]) -> list[Mended]:
    """For reading, not for saving. A misheard name is hidden with the name that it stood for."""
    hidden, rows = Rules.of(event.project).hidden, list(rows)
    for row in rows:
        text = hidden(row.text)
        row.heard, row.text = hidden(row.heard) if text == row.text else "…", text
    return rows


def corrected_cues(event: Event, words: Sequence[CaptionWord]) -> list[Cue]:
    made = (row.correction for row in corrections(event))
    return as_cues(Corrections(made, event.language, glossary_terms(event.project)).applied(words))


def captions(event: Event) -> list[Cue]:
    """Aligned as a whole, or until that is done, as they were fixed live."""
    cues, finder = _stored_captions(event), Rules.of(event.project).finder
    texts = with_names_hidden([cue.text for cue in cues], finder, event.language)
    return [replace(cue, text=text) for cue, text in zip(cues, texts, strict=True) if text]


def _stored_captions(event: Event) -> list[Cue]:
    if lines := [Cue(*row) for row in event.lines.values_list("start", "end", "text")]:
        return lines
    fixed = event.fixed.order_by("number").values_list(*CaptionWord._fields)
    return corrected_cues(event, [CaptionWord(*row) for row in fixed])


def _hidden_typing(event: Event) -> list[TypedWord]:
    """Each typist's words are read together, since a place or a number may run over several."""
    finder, shown = Rules.of(event.project).finder, list[TypedWord]()
    for _, words in groupby(sorted(typed_words(event), key=_WORKER), _WORKER):
        own = list(words)
        texts = with_names_hidden([typed.word for typed in own], finder, event.language)
        shown += [typed._replace(word=text) for typed, text in zip(own, texts, strict=True) if text]
    return sorted(shown, key=attrgetter("time"))


def export(event: Event, format_name: str) -> Iterable[str]:
    """`format_name` is one of FORMATS."""
    if format_name == "tsv":
        return spreadsheet_lines(TypedWord._fields, _hidden_typing(event))
    cues = captions(event)
    if format_name == "txt":
        return [f"{cue.text}\n" for cue in cues]
    return [to_srt(cues) if format_name == "srt" else to_webvtt(cues)]


def file_name(event: Event, format_name: str) -> str:
    return f"{slugify(event.name, allow_unicode=True) or 'captions'}.{format_name}"
