"""A person's last word on a clip. It outranks every later fusion."""

from dataclasses import dataclass

import regex
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.consensus.display import is_doubtful
from crowdscribe.apps.consensus.models import Consensus
from crowdscribe.apps.consensus.store import CORRECTED_COLUMNS, columns_of
from crowdscribe.apps.corpus.models import Clip
from crowdscribe.errors import InputError
from crowdscribe.formats.tables.reader import MAX_CELL_CHARACTERS
from crowdscribe.fusion.consensus import Consensus as Fused
from crowdscribe.fusion.rewording import reworded
from crowdscribe.text.normalise import Piece, spoken_form, spoken_words, typed_pieces
from crowdscribe.text.reading.speaker_labels import without_labels
from crowdscribe.text.tags import GAP, TAG, is_tag, speech
from crowdscribe.text.words import join_words

MAX_RIVALS = 8
# A number's sign and its decimal point are part of it.
_CORE = regex.compile(r"(?:[-.,](?=\d)|[\w\p{S}%])(?:.*[\w\p{S}%])?")


def uncorrected(project: Project) -> QuerySet[Consensus]:
    """The least confident first."""
    # With a join, SQLite would read the wide rows and not their index.
    current = Exists(project.clips.filter(pk=OuterRef("clip"), replaced=False))
    return Consensus.objects.filter(current, corrected=False).order_by("confidence", "pk")


def _locked(clip: Clip) -> Consensus:
    # Fusion takes this lock too.
    if Clip.objects.select_for_update(no_key=True).get(pk=clip.pk).replaced:
        raise InputError(f"{clip} has been split, joined or retimed. Open its recording.")
    if consensus := Consensus.objects.filter(clip=clip).first():
        return consensus
    raise InputError(f"{clip} has no consensus to correct yet.")


def check_transcript(text: str) -> None:
    if len(text) > MAX_CELL_CHARACTERS or "\0" in text:
        raise InputError(f"A transcript is text of at most {MAX_CELL_CHARACTERS:,} characters.")


@transaction.atomic
def correct(clip: Clip, text: str, by: User | None) -> Consensus:
    check_transcript(text)
    consensus = _locked(clip)
    store_correction(consensus, text)
    audit.record(clip.project, by, "corrected a clip", clip.name)
    return consensus


def store_correction(consensus: Consensus, text: str) -> None:
    """With its clip locked."""
    language = consensus.detail["language"]
    consensus.text, consensus.readable = spoken_form(text, language), " ".join(text.split())
    if spoken_form(consensus.readable, language) != consensus.text:
        # A label that only its line break set apart would now be read as speech.
        consensus.readable = " ".join(without_labels(text).split())
    words = spoken_words(text, language, tags=True)
    consensus.expected_wer = words.count(GAP) / max(words.count(GAP) + len(speech(words)), 1)
    consensus.confidence, consensus.gain = round(1 - consensus.expected_wer, 4), 0
    consensus.length, consensus.doubtful = len(speech(words)), False
    consensus.corrected, consensus.edit = True, None
    consensus.save()


def store_edit(consensus: Consensus, text: str) -> None:
    """With its clip locked. Unlike a correction, it vouches only for the words that it changes."""
    fused = consensus.whole()
    consensus.edit = None if text == fused.readable else {"base": fused.readable, "text": text}
    columns = columns_of(reworded(fused, text))
    for column in CORRECTED_COLUMNS:
        setattr(consensus, column, columns[column])
    consensus.corrected = False
    consensus.save()
    if not (text or fused.readable or consensus.used or consensus.inherited):  # It was a blank.
        Consensus.objects.filter(pk=consensus.pk, clip__draft=None).delete()


@transaction.atomic
def undo_correction(clip: Clip, by: User | None) -> None:
    consensus = _locked(clip)
    if consensus.used and not clip.hits.filter(answered__gt=0).exists():  # All were rejected since.
        consensus.delete()
    else:
        store_edit(consensus, consensus.detail["readable"])
    audit.record(clip.project, by, "undid a correction", clip.name)


@dataclass(frozen=True)
class Option:
    text: str
    chance: float


@dataclass(frozen=True)
class Doubt:
    """A stretch of the readable text, and what could stand there. The first stands there now."""

    start: int
    end: int
    options: list[Option]


def doubts(consensus: Fused) -> list[Doubt]:
    """In the text's order. Where fusion chose no word, the stretch is empty."""
    pieces = typed_pieces(consensus.readable, consensus.language, tags=True)
    won = [slot.winner for slot in consensus.slots if slot.winner]
    if [word for piece in pieces for word in piece.words] != won:
        return []
    places = [
        (piece, span, within)
        for piece, span in zip(pieces, piece_spans(consensus.readable, pieces), strict=True)
        for within in range(len(piece.words))
    ]
    found, position, end_so_far = [], 0, 0
    for slot in consensus.slots:
        rivals = [Option(word or "", chance) for word, chance in slot.rivals[:MAX_RIVALS]]
        start = end = end_so_far
        if slot.winner:
            piece, (start, end), within = places[position]
            position, end_so_far = position + 1, end
            standing = consensus.readable[start:end]
            rivals = [Option(_with(piece, within, r.text, standing), r.chance) for r in rivals]
        if is_doubtful(slot.winner, slot.confidence) and (slot.winner or rivals):
            now = Option(consensus.readable[start:end], slot.confidence)
            found.append(Doubt(start, end, [now, *rivals]))
    return found


def piece_spans(readable: str, pieces: list[Piece]) -> list[tuple[int, int]]:
    """Where each piece stands, without the punctuation around it."""
    spans, at = [], 0
    for piece in pieces:
        core = (TAG if is_tag(piece.words[0]) else _CORE).search(piece.typed)
        typed = core[0] if core else piece.typed
        start = max(readable.find(typed, at), at)
        spans.append((start, at := start + len(typed)))
    return spans


def _with(piece: Piece, within: int, rival: str, standing: str) -> str:
    words = join_words(filter(None, [*piece.words[:within], rival, *piece.words[within + 1 :]]))
    return words[:1].upper() + words[1:] if standing[:1].isupper() else words
