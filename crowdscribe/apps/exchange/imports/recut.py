"""Gives a recording the clips that an imported file needs, in place of some that it has."""

from collections.abc import Iterable
from itertools import count
from pathlib import PurePath

from django.db.models import Q, QuerySet

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.corpus.clip_audio import delete_sounds, store_samples
from crowdscribe.apps.corpus.models import Clip, Cutting, Recording
from crowdscribe.apps.corpus.recording_samples import samples_of
from crowdscribe.apps.exchange.imports.audio import Report
from crowdscribe.errors import InputError
from crowdscribe.formats.writers.passage import identifier

_UNTOUCHED = (
    Q(hits=None, assignments=None, gold=None, withdrawn=False, replaced=False, stands_for=None)
    & ~Q(draft__shown=True)
    & ~Q(consensus__corrected=True)
    & Q(consensus__edit__isnull=True)
)


def recordings_named(project: Project, names: Iterable[str]) -> dict[str, Recording]:
    """By their own names, their files', or the names that a CTM export gives them."""
    recordings = list(project.recordings.order_by("-pk"))
    known = {identifier(one.name): one for one in recordings}
    known |= {one.file_name: one for one in recordings} | {one.name: one for one in recordings}
    found = {}
    for name in names:
        path = PurePath(name.replace("\\", "/"))
        if recording := known.get(name) or known.get(path.name) or known.get(path.stem):
            found[name] = recording
    return found


def length_of(recording: Recording) -> float:
    if recording.seconds is None:
        raise InputError(f"{recording} has not been cut into clips yet; import this once it has")
    return recording.seconds


def replaceable(recording: Recording) -> QuerySet[Clip]:
    """Its clips that the site cut, and on which nobody has worked."""
    clips = recording.clips.filter(_UNTOUCHED)
    return clips if recording.cutting in (Cutting.PAUSES, Cutting.SPEAKERS) else clips.none()


class Recut:
    """First a plan, then its sounds, and then its rows."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.clips: list[Clip] = []  # new ones, and stored ones that get a place
        self.replaced: list[Clip] = []
        self.names = set(recording.project.clips.values_list("name", flat=True))
        self._stored_sounds: set[str] = set()
        self._before = self._layout()

    def add(self, name: str, start: float, end: float) -> Clip:
        project = self.recording.project
        clip = Clip(project=project, name=name, language=project.language)
        self.place(clip, start, end)
        return clip

    def add_after(self, name: str, start: float, end: float) -> Clip:
        """Under a name that sorts just after this one."""
        names = (f"{name[:240]}-{number:02}" for number in count(1))
        return self.add(next(one for one in names if one not in self.names), start, end)

    def place(self, clip: Clip, start: float, end: float) -> None:
        clip.recording, clip.start, clip.end = self.recording, start, end
        self.clips.append(clip)
        self.names.add(clip.name)

    def store_sounds(self, report: Report) -> None:
        silent = [clip for clip in self.clips if not clip.audio]
        for done, (clip, samples) in enumerate(samples_of(self.recording, silent)):
            report(done / len(silent))
            clip.audio = store_samples(self.recording.project, samples)
            self._stored_sounds.add(str(clip.audio))

    def store_rows(self) -> None:
        """In a transaction, with the project locked."""
        ids = {clip.pk for clip in self.replaced}
        for group in in_groups(sorted(ids)):
            list(Clip.objects.filter(pk__in=group).select_for_update().values("pk"))
        taken = set(self.recording.project.clips.values_list("name", flat=True))
        if (
            not Recording.objects.filter(pk=self.recording.pk).exists()
            or self._layout() != self._before
            or ids - set(replaceable(self.recording).values_list("pk", flat=True))
            or any(clip.name in taken for clip in self.clips if clip.pk is None)
        ):
            raise InputError(f"{self.recording} has just changed; nothing was imported. Try again")
        for group in in_groups(sorted(ids)):
            Clip.objects.filter(pk__in=group).delete()
        for clip in self.clips:
            clip.save(update_fields=["recording", "start", "end", "audio"] if clip.pk else None)

    def delete_unused_sounds(self) -> None:
        """The replaced clips' once the rows are stored, and the new ones' if they are not."""
        project = self.recording.project
        if sounds := self._stored_sounds | {str(clip.audio) for clip in self.replaced}:
            delete_sounds(project, sounds - set(project.clips.values_list("audio", flat=True)))

    def _layout(self) -> set[int]:
        return set(self.recording.clips.values_list("pk", flat=True))
