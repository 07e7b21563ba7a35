"""Brings answers, audio and gold into a project: all of them, or none."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from itertools import compress
from typing import Any

from django.db import DatabaseError, IntegrityError, transaction
from django.template.defaultfilters import pluralize

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.membership import create_project, find_project, give_to
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.corpus.drafts.tasks import start_drafting
from crowdscribe.apps.corpus.gold import add_gold, match_gold
from crowdscribe.apps.corpus.speakers import check_names
from crowdscribe.apps.exchange.imports.addresses import keep_addresses, stored_names
from crowdscribe.apps.exchange.imports.answer_rows import (
    Decisions,
    Status,
    import_answers,
    not_yet_stored,
)
from crowdscribe.apps.exchange.imports.audio import ImportedAudio, Report
from crowdscribe.apps.exchange.imports.later_decisions import LaterDecisions
from crowdscribe.apps.exchange.imports.storing import BaseImporter
from crowdscribe.apps.exchange.imports.stretches import Stretches
from crowdscribe.apps.review.anonymity import present_names
from crowdscribe.errors import InputError
from crowdscribe.formats.answer_table import AnswerTable
from crowdscribe.formats.audio_folder import AudioFiles
from crowdscribe.formats.tables.reader import shown
from crowdscribe.formats.transcript_table import Transcript

SAMPLE_ROWS = 8
NAMED_DECISIONS = 50
_SAMPLE_CHARACTERS = 300


@dataclass(frozen=True)
class Gold:
    name: str
    transcripts: Sequence[Transcript]


class Importer(BaseImporter):
    """Checks everything that it can before it stores anything."""

    def __init__(
        self, project: Project, table: AnswerTable, audio: AudioFiles | None, gold: Gold | None
    ) -> None:
        super().__init__(project)
        self._table = table
        self._known = dict(project.clips.values_list("name", "audio"))
        rows = [*table.answers, *table.rejected]
        given = dict.fromkeys(answer.clip for answer in rows)
        same = stored_names(project, given, self._known)
        lying = {same.get(clip, clip): stretch for clip, stretch in table.stretches.items()}
        check_names("clip", lying)
        self._stretches = Stretches(project, lying, table.name)
        self._recuts = self._stretches.recuts
        self._same = same = same | self._stretches.same
        self._rows = [replace(a, clip=same[a.clip]) if a.clip in same else a for a in rows]
        self._approved = [(a.clip, a.worker) in table.approved for a in table.answers]
        self._hide_the_anonymised()
        self._clips = [same.get(clip, clip) for clip in given]
        self._sounds = None
        if audio:
            if not (files := audio.match(given)):
                example = shown(next(iter(given)))
                raise InputError(
                    f"{audio.name}: no file in it is named after a clip, such as {example}"
                )
            cut = {clip.name for recut in self._stretches.recuts for clip in recut.clips}
            own = {same.get(clip, clip): file for clip, file in files.items()}
            self._sounds = ImportedAudio(
                project, audio, {clip: file for clip, file in own.items() if clip not in cut}
            )
        self._gold = gold and replace(
            gold,
            transcripts=match_gold(gold.transcripts, {*self._known, *self._clips}, gold.name)[0],
        )

    def _hide_the_anonymised(self) -> None:
        if new := present_names(self.project, (answer.worker for answer in self._rows)):
            self._rows = [
                replace(a, worker=new[a.worker]) if a.worker in new else a for a in self._rows
            ]

    def _decisions(self) -> Decisions:
        counted = len(self._approved)
        approved = compress(self._rows, self._approved)
        return {(a.clip, a.worker): Status.APPROVED for a in approved} | {
            (a.clip, a.worker): Status.REJECTED for a in self._rows[counted:]
        }

    def preview(self, report: Report) -> dict[str, Any]:
        later = LaterDecisions.of(self.project, self._decisions())
        sample = [
            asdict(answer) | {"text": answer.text[:_SAMPLE_CHARACTERS]}
            for answer in self._rows[: min(SAMPLE_ROWS, len(self._approved))]
        ]
        return self._summary(self._check(report), later) | {"sample": sample}

    def _check(self, report: Report) -> int:
        """Refuses what could not be stored. Returns how many answers are new."""
        if self._sounds:
            self._sounds.check(report)
        return len(not_yet_stored(self.project, self._rows, self._table.name))

    def _summary(self, new_rows: int, later: LaterDecisions) -> dict[str, Any]:
        table, files = self._table, self._sounds.files if self._sounds else {}
        heard = files.keys() | self._stretches.placed
        silent = [c for c in self._clips if c not in heard and not self._known.get(c)]
        return {
            "origin": table.origin,
            "columns": table.sources,
            "answers": len(table.answers),
            "rejected": len(table.rejected),
            "passed_over": table.passed_over,
            "new_rows": new_rows,
            "decisions_applied": later.count,
            "decisions_not_applied": len(later.not_applied),
            "first_not_applied": later.not_applied[:NAMED_DECISIONS],
            "workers": len({answer.worker for answer in self._rows}),
            "clips": len(self._clips),
            "new_clips": sum(clip not in self._known for clip in self._clips),
            "clips_without_audio": len(silent),
            "first_without_audio": silent[:3],
            "clips_in_recordings": len(self._stretches.placed),
            "clips_overlapped": self._stretches.overlapping,
            "recordings_lacking": len(self._stretches.lacking),
            "first_lacking": [name[:100] for name in self._stretches.lacking[:3]],
            "gold": len(self._gold.transcripts) if self._gold else 0,
            "sample": [],  # No worker's name or answer need stay with a finished import.
        }

    def _store_sounds(self, report: Report) -> None:
        if self._sounds or self._recuts:
            self._check(report)  # Reading sound is slow, so a bad table is refused first.
        if self._sounds:
            self._sounds.store(report)
        super()._store_sounds(report)

    def _store_rows(self, by: User | None) -> None:
        project, name = self.project, self._table.name
        # Another import, or an anonymising, may have ended since the table was read.
        self._known = dict(project.clips.values_list("name", "audio"))
        self._hide_the_anonymised()
        decisions = self._decisions()
        later = LaterDecisions.of(project, decisions)
        later.apply(name, by)
        sounds = self._sounds.stored if self._sounds else {}
        for recut in self._recuts:
            recut.store_rows()
            start_drafting(project, recut.recording, asked=False)
        added = import_answers(project, self._rows, sounds, name, decisions)
        keep_addresses(project, self._same)
        if self._gold:
            add_gold(project, self._gold.transcripts, self._gold.name)
        if sounds:
            start_drafting(project, None, asked=False)
        self.outcome = self._summary(added, later)
        changed = f", {later.count} changed decision{pluralize(later.count)}" * bool(later.count)
        detail = f"{name}: {added} new answer{pluralize(added)}{changed}"
        audit.record(project, by, "imported", detail)

    def delete_unused_sounds(self) -> None:
        if self._sounds:
            self._sounds.delete_unused()
        super().delete_unused_sounds()


@contextmanager
def project_to_fill(name: str, language: str, owner_name: str | None) -> Iterator[Project]:
    """The project of that name, or a new one that goes again if the import fails."""
    owner = User.objects.filter(username=owner_name).first() if owner_name else None
    if owner_name and owner is None:
        raise InputError(f"there is no user called {owner_name!r}")
    if made := None if find_project(name) else _new_project(name, language, owner):
        try:
            yield made
        except BaseException:
            with suppress(DatabaseError), transaction.atomic():
                if not made.clips.exists():  # Another import may have filled it meanwhile.
                    made.delete()
            raise
        return
    project = find_project(name)
    if project is None:
        raise InputError(f"another project was being made under the name {name!r}; try again")
    if owner and project.owner not in (None, owner):
        raise InputError(f"{project} already belongs to {project.owner}")
    yield project
    if owner:
        give_to(project, owner)


def _new_project(name: str, language: str, owner: User | None) -> Project | None:
    """None if another import has just made it."""
    if not 0 < len(name.strip()) <= 100:
        raise InputError("a project's name has 1 to 100 characters")
    with suppress(IntegrityError), transaction.atomic():
        project = create_project(Project(name=name, language=language[:20]), owner)
        if not Project.objects.filter(name=name).exclude(pk=project.pk).exists():
            return project
        transaction.set_rollback(True)
    return None
