"""A table's `recording`, `start` and `end` make each of its clips that stretch of a recording."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.clip_audio import MAX_CLIP_SECONDS
from crowdscribe.apps.corpus.models import Clip, Recording
from crowdscribe.apps.exchange.imports.recut import Recut, length_of, recordings_named, replaceable
from crowdscribe.errors import InputError
from crowdscribe.formats.stretches import Stretch
from crowdscribe.formats.tables.reader import shown

# In seconds.
_SAME = 0.1
_SLIGHT = 0.5
_SHORTEST_REST = 1.0


class Stretches:
    def __init__(self, project: Project, stretches: Mapping[str, Stretch], table: str) -> None:
        self._table = table
        self.same: dict[str, str] = {}  # the stored clip that a name of the table's stands for
        self.placed: set[str] = set()
        self.recuts: list[Recut] = []
        self.overlapping = 0  # stored clips that now share speech with one of the table's
        named = dict.fromkeys(one.recording for one in stretches.values())
        recordings = recordings_named(project, named) if named else {}
        self.lacking = [name for name in named if name not in recordings]
        self._known = {clip.name: clip for clip in project.clips.all()} if recordings else {}
        own: defaultdict[Recording, dict[str, Stretch]] = defaultdict(dict)
        for name, stretch in stretches.items():
            if stretch.recording in recordings:
                own[recordings[stretch.recording]][name] = stretch
        for recording, wanted in own.items():
            self._plan(Recut(recording), wanted)

    def _plan(self, recut: Recut, wanted: Mapping[str, Stretch]) -> None:
        recording, seconds = recut.recording, length_of(recut.recording)
        current = recording.clips.filter(replaced=False).order_by("start")
        spare = [one for one in current if one.name not in wanted]
        for name, (_, start, end) in wanted.items():
            if end > seconds + _SLIGHT or start >= seconds:
                raise self._refusal(name, f"ends at {end:g} s, and {recording} at {seconds:.1f} s")
            if end - start > MAX_CLIP_SECONDS:
                raise self._refusal(name, f"lasts over {MAX_CLIP_SECONDS // 60} minutes")
            end = min(end, seconds)
            if clip := self._known.get(name):
                self._place_stored(recut, clip, start, end)
            elif twin := next((one for one in spare if _lies_at(one, start, end)), None):
                spare.remove(twin)
                self.same[name] = twin.name
            else:
                recut.add(name, start, end)
            self.placed.add(self.same.get(name, name))
        if recut.clips:
            self._make_room(recut, spare)
            self.recuts.append(recut)

    def _place_stored(self, recut: Recut, clip: Clip, start: float, end: float) -> None:
        if clip.recording_id is None:
            if clip.audio and abs(clip.seconds - (end - start)) > _SLIGHT:
                raise self._refusal(clip.name, "already has audio of another length")
            recut.place(clip, start, end)
        elif clip.recording_id != recut.recording.pk or not _lies_at(clip, start, end):
            place = f"{clip.start:.2f} to {clip.end:.2f} s of {clip.recording}"
            raise self._refusal(clip.name, f"is already {place}; give this one another name")

    def _make_room(self, recut: Recut, spare: list[Clip]) -> None:
        """Otherwise the speech would be in the transcript twice."""
        new = sorted((clip.start, clip.end) for clip in recut.clips)
        free = replaceable(recut.recording).exclude(draft__file_name__gt="")
        free_ids = set(free.values_list("pk", flat=True))
        for clip in spare:
            shared = [(start, end) for start, end in new if start < clip.end and end > clip.start]
            rests = list(_rests(clip, shared))
            if clip.seconds - sum(end - start for start, end in rests) <= _SLIGHT:
                continue
            if clip.pk not in free_ids:
                self.overlapping += 1
                continue
            recut.replaced.append(clip)
            for start, end in rests:
                if end - start >= _SHORTEST_REST:
                    recut.add_after(clip.name, start, end).speaker_id = clip.speaker_id

    def _refusal(self, clip: str, cause: str) -> InputError:
        return InputError(f"{self._table}: clip {shown(clip)} {cause}; nothing was imported")


def _lies_at(clip: Clip, start: float, end: float) -> bool:
    return max(abs(clip.start - start), abs(clip.end - end)) <= _SAME


def _rests(clip: Clip, taken: list[tuple[float, float]]) -> Iterator[tuple[float, float]]:
    reached = clip.start
    for start, end in [*taken, (clip.end, clip.end)]:
        if start > reached:
            yield reached, start
        reached = max(reached, end)
