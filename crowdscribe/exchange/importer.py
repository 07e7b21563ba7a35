"""Brings answers, audio and gold into a project: all of them, or none."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any

from django.db import transaction

from crowdscribe.accounts import audit
from crowdscribe.accounts.membership import create_project, find_project, give_to
from crowdscribe.accounts.models import Project, User
from crowdscribe.corpus.clip_audio import delete_sounds, read_whole_clip, store_samples
from crowdscribe.corpus.gold import add_gold
from crowdscribe.errors import InputError
from crowdscribe.exchange.importing import Status, StoredSound, import_answers, not_yet_stored
from crowdscribe.formats.answers import AnswerTable
from crowdscribe.formats.audio_folder import AudioFiles
from crowdscribe.formats.clip_names import same_clips
from crowdscribe.formats.table import shown
from crowdscribe.formats.transcripts import Transcript
from crowdscribe.hits.models import Assignment
from crowdscribe.jobs.models import Job
from crowdscribe.reliability.tasks import refresh
from crowdscribe.review.decisions import decide_each, reject
from crowdscribe.speech.arrays import SAMPLE_RATE

SAMPLE_ROWS = 8
_SAMPLE_CHARACTERS = 300


@dataclass(frozen=True)
class Gold:
    name: str
    transcripts: Sequence[Transcript]


class Importer:
    """Checks everything that it can before it stores anything."""

    def __init__(
        self, project: Project, table: AnswerTable, audio: AudioFiles | None, gold: Gold | None
    ) -> None:
        self.project, self._table, self._audio = project, table, audio
        self._sounds: dict[str, StoredSound] = {}
        self._known = dict(project.clips.values_list("name", "audio"))
        rows = [*table.answers, *table.rejected]
        given = dict.fromkeys(answer.clip for answer in rows)
        self._same = same = same_clips(given, self._known)
        self._rows = [replace(a, clip=same[a.clip]) if a.clip in same else a for a in rows]
        self._clips = [same.get(clip, clip) for clip in given]
        files = audio.match(given) if audio else {}
        if audio and not files:
            example = shown(next(iter(given)))
            raise InputError(
                f"{audio.name}: no file in it is named after a clip, such as {example}"
            )
        self._files = {same.get(clip, clip): file for clip, file in files.items()}
        self._gold = gold and _for_clips(gold, {*self._known, *self._clips})

    def summary(self) -> dict[str, Any]:
        """What an import would do. It is stored, and so its keys must outlive a release."""
        table = self._table
        silent = [c for c in self._clips if c not in self._files and not self._known.get(c)]
        return {
            "origin": table.origin,
            "columns": table.sources,
            "answers": len(table.answers),
            "rejected": len(table.rejected),
            "passed_over": table.passed_over,
            "new_rows": len(not_yet_stored(self.project, self._rows, table.name)),
            "workers": len({answer.worker for answer in self._rows}),
            "clips": len(self._clips),
            "new_clips": sum(clip not in self._known for clip in self._clips),
            "clips_without_audio": len(silent),
            "first_without_audio": silent[:3],
            "gold": len(self._gold.transcripts) if self._gold else 0,
            "sample": [
                asdict(answer) | {"text": answer.text[:_SAMPLE_CHARACTERS]}
                for answer in table.answers[:SAMPLE_ROWS]
            ],
        }

    def store(
        self,
        by: User | None,
        report: Callable[[float], None],
        writing: Callable[[], AbstractContextManager[object]] = transaction.atomic,
    ) -> Job:
        """Returns the job that scores and fuses. The rows are stored within `writing`."""
        project, table = self.project, self._table
        decisions = {(self._same.get(c, c), w): Status.APPROVED for c, w in table.approved}
        for answer in self._rows[len(table.answers) :]:
            decisions[answer.clip, answer.worker] = Status.REJECTED
        try:
            self._sounds.update(self._stored_sounds(report))
            with writing():
                if table.rejected:
                    self._reject_earlier(decisions, by)
                added = import_answers(project, self._rows, self._sounds, table.name, decisions)
                if self._gold:
                    add_gold(project, self._gold.transcripts, self._gold.name)
                audit.record(project, by, "imported", f"{table.name}: {added} new answers")
                return refresh().enqueue(project)
        except (InputError, KeyboardInterrupt):
            self.delete_unused_sounds()
            raise

    def delete_unused_sounds(self) -> None:
        used = set(self.project.clips.values_list("audio", flat=True))
        delete_sounds(self.project, {sound.name for sound in self._sounds.values()} - used)

    def _stored_sounds(self, report: Callable[[float], None]) -> Iterator[tuple[str, StoredSound]]:
        wanted = {clip: file for clip, file in self._files.items() if not self._known.get(clip)}
        for done, (clip, file) in enumerate(wanted.items()):
            assert self._audio
            report(done / len(wanted))
            name = f"{self._audio.name}/{file}"
            samples = read_whole_clip(self._audio.source(file), name, allow_silence=True)
            stored = store_samples(self.project, samples)
            yield clip, StoredSound(stored, len(samples) / SAMPLE_RATE)

    def _reject_earlier(self, decisions: Mapping[tuple[str, str], Status], by: User | None) -> None:
        """A later copy of a results file has the decisions that were made since the last."""
        undecided = Assignment.objects.filter(
            batch__project=self.project, batch__imported=True, status=Status.SUBMITTED
        )
        rows = undecided.values_list("pk", "clip__name", "transcriber__name").iterator()
        ids = [pk for pk, clip, worker in rows if decisions.get((clip, worker)) == Status.REJECTED]
        decide_each(reject, ids, f"Rejected in {self._table.name}", by)


def _for_clips(gold: Gold, clips: set[str]) -> Gold:
    same = same_clips((one.clip for one in gold.transcripts), clips)
    renamed = (replace(one, clip=same.get(one.clip, one.clip)) for one in gold.transcripts)
    if not (matched := [one for one in renamed if one.clip in clips]):
        raise InputError(f"{gold.name}: none of its clips is in the project")
    return Gold(gold.name, matched)


@contextmanager
def project_to_fill(name: str, language: str, owner_name: str | None) -> Iterator[Project]:
    """The project of that name, or a new one that goes again if the import fails."""
    owner = User.objects.filter(username=owner_name).first() if owner_name else None
    if owner_name and owner is None:
        raise InputError(f"there is no user called {owner_name!r}")
    if project := find_project(name):
        if owner and project.owner not in (None, owner):
            raise InputError(f"{project} already belongs to {project.owner}")
        yield project
        if owner:
            give_to(project, owner)
        return
    if not 0 < len(name.strip()) <= 100:
        raise InputError("a project's name has 1 to 100 characters")
    project = create_project(Project(name=name, language=language[:20]), owner)
    try:
        yield project
    except BaseException:
        project.delete()
        raise
