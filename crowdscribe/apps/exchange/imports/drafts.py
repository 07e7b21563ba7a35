"""Makes another recogniser's timed transcript the drafts of a recording's clips."""

import re
from collections import Counter, defaultdict
from pathlib import PurePath
from typing import Any

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.corpus.drafts.store import SHOWN, store_drafts
from crowdscribe.apps.corpus.models import MAX_NAME, Clip, Cutting, Draft, Recording
from crowdscribe.apps.corpus.speakers import UNNAMED, check_names, new_speakers, speakers_named
from crowdscribe.apps.exchange.imports.audio import Report
from crowdscribe.apps.exchange.imports.recut import Recut, length_of, recordings_named, replaceable
from crowdscribe.apps.exchange.imports.storing import BaseImporter
from crowdscribe.errors import InputError
from crowdscribe.formats.tables.reader import shown
from crowdscribe.formats.timed.phrases import Phrase
from crowdscribe.formats.timed.placing import Place, fill, turns
from crowdscribe.formats.timed.reader import TimedTranscript
from crowdscribe.text.plurals import quantity

SAMPLE_CLIPS = 8
_NUMBERED = re.compile(r"(?i)(speaker|spk|spkr|channel|s)?[ _-]?(\d+|[a-z])")
_MOST_PAST_THE_END = 0.1  # of the words. Whisper does invent a few there.
# What a summary says of answers, of which there are none.
_NO_ANSWERS: dict[str, Any] = {"columns": {}, "sample": []} | dict.fromkeys(
    ["answers", "rejected", "passed_over", "new_rows", "workers", "clips_without_audio", "gold"], 0
)


class DraftImporter(BaseImporter):
    def __init__(
        self, project: Project, transcript: TimedTranscript, recording: Recording | None
    ) -> None:
        super().__init__(project)
        self._transcript = transcript
        self._drafted: list[tuple[Clip, Place]] = []
        self._counts: Counter[str] = Counter()
        for own, phrases in _by_recording(project, transcript, recording).items():
            self._recuts.append(Recut(own))
            self._plan(self._recuts[-1], self._within(own, phrases))
        self._drafted.sort(key=lambda pair: (pair[0].recording_id, pair[0].start))
        check_names("speaker", (name for _, place in self._drafted for name in place.speakers))

    def _within(self, recording: Recording, phrases: list[Phrase]) -> list[Phrase]:
        seconds, words = length_of(recording), sum(len(phrase.words) for phrase in phrases)
        kept = [phrase for phrase in phrases if phrase.start < seconds]
        late = words - sum(len(phrase.words) for phrase in kept)
        if late > _MOST_PAST_THE_END * words:
            raise InputError(
                f"{self._transcript.name}: it runs to {phrases[-1].end:.0f} s, and {recording} "
                f"lasts {seconds:.0f} s; is it of another recording?"
            )
        self._counts["words_past_the_end"] += late
        return kept

    def _plan(self, recut: Recut, phrases: list[Phrase]) -> None:
        recording = recut.recording
        current = recording.clips.filter(replaced=False).order_by("start")
        stored = [(clip, Place(clip.start, clip.end)) for clip in current]
        channels: defaultdict[int | None, list[Place]] = defaultdict(list)
        for clip, place in stored:
            channels[clip.channel].append(place)
        for stray in fill(list(channels.values()) or [[]], phrases, length_of(recording)):
            before = (clip.name for clip, _ in reversed(stored) if clip.start < stray.start)
            self._counts["clips_added"] += self._add(
                recut, next(before, f"{recording}-0000"), stray
            )
        free = set(replaceable(recording).values_list("pk", flat=True))
        in_use = set(recording.clips.filter(SHOWN).values_list("pk", flat=True))
        for clip, place in stored:
            if not place.words:
                self._counts["clips_without_words"] += 1
            elif clip.pk in in_use:
                self._counts["clips_in_use"] += 1
            elif clip.pk in free and len(turns(place)) > 1:
                recut.replaced.append(clip)
                self._add(recut, clip.name, place)
                self._counts["clips_split"] += 1
            else:
                self._drafted.append((clip, place))

    def _add(self, recut: Recut, after: str, place: Place) -> int:
        parts = turns(place)
        self._drafted += [(recut.add_after(after, one.start, one.end), one) for one in parts]
        return len(parts)

    def preview(self, report: Report) -> dict[str, Any]:
        sample = [
            {"clip": clip.name, "start": clip.start, "end": clip.end, "text": place.draft().text}
            | {"speaker": next(iter(place.speakers), None)}
            for clip, place in self._drafted[:SAMPLE_CLIPS]
        ]
        return self._summary() | {"sample": sample}

    def _summary(self) -> dict[str, Any]:
        places = [place for _, place in self._drafted]
        drafts = {
            "recordings": [recut.recording.name for recut in self._recuts],
            "words": sum(len(place.words) for place in places),
            "speakers": len({name for place in places for name in place.speakers}),
            "clips_of_several_speakers": sum(len(place.speakers) > 1 for place in places),
        }
        return _NO_ANSWERS | {
            "origin": self._transcript.format,
            "clips": len(places),
            "new_clips": sum(len(recut.clips) for recut in self._recuts),
            "drafts": drafts | self._counts,
        }

    def _store_rows(self, by: User | None) -> None:
        project, name = self.project, PurePath(self._transcript.name).name[-MAX_NAME:]
        for recut in self._recuts:
            recut.store_rows()
            self._name_speakers(recut.recording)
        drafts = [Draft.of(clip, place.draft(), file_name=name) for clip, place in self._drafted]
        stored = {draft.pk for draft in store_drafts(project, drafts)}
        self._counts["clips_in_use"] += len(drafts) - len(stored)
        self._drafted = [pair for pair in self._drafted if pair[0].pk in stored]
        self.outcome = self._summary()
        audit.record(project, by, "imported", f"{name}: {quantity(len(stored), 'draft')}")

    def _name_speakers(self, recording: Recording) -> None:
        """A speaker whom the project knew already stays, unless an earlier such file named them."""
        named = recording.clips.exclude(speaker=None).exclude(draft__file_name__gt="")
        if recording.cutting == Cutting.SPEAKERS:  # The site's own guess gives way.
            named = named.exclude(speaker__name__regex=UNNAMED)
        kept = set(named.values_list("pk", flat=True))
        labels = {
            clip.pk: place.speakers[0]
            for clip, place in self._drafted
            if clip.recording_id == recording.pk and place.speakers and clip.pk not in kept
        }
        others = self.project.clips.exclude(recording=recording)
        elsewhere = set(others.values_list("speaker__name", flat=True).distinct())
        # One recording's SPEAKER_00 is not the next one's.
        given = dict.fromkeys(labels.values())
        taken = [label for label in given if label in elsewhere and _NUMBERED.fullmatch(label)]
        speakers = speakers_named(self.project, given)
        speakers |= zip(taken, new_speakers(self.project, len(taken)), strict=True)
        clips = [Clip(pk=pk, speaker=speakers[label]) for pk, label in labels.items()]
        Clip.objects.bulk_update(clips, ["speaker"], batch_size=200)


def remarks(drafts: dict[str, Any]) -> list[str]:
    """What a person should know of a summary's `drafts`."""
    sentences = {
        "clips_added": ("new clip", "for speech that lay in no clip"),
        "clips_split": ("clip", "cut where the speaker changes"),
        "clips_of_several_speakers": ("clip", "with several speakers, named after the main one"),
        "clips_without_words": ("clip", "with no words in the file, and left unchanged"),
        "clips_in_use": ("clip", "left unchanged, since transcribers have been shown the draft"),
        "words_past_the_end": ("word", "after the recording's end, and left out"),
    }
    return [
        f"{quantity(drafts[key], noun)} {rest}"
        for key, (noun, rest) in sentences.items()
        if drafts.get(key)
    ]


def _by_recording(
    project: Project, transcript: TimedTranscript, chosen: Recording | None
) -> dict[Recording, list[Phrase]]:
    """The one that was chosen, those that the file names, its namesake, or the only one."""
    name, sources = transcript.name, transcript.phrases
    named = recordings_named(project, filter(None, sources))
    if len(sources) > 1:
        found = {named[source]: own for source, own in sources.items() if source in named}
        if chosen and chosen not in found:
            raise InputError(f"{name}: it is of several recordings, and {chosen} is not among them")
        if not chosen and len(found) < len(sources):
            lacking = shown(min(sources.keys() - named.keys() or sources))
            raise InputError(f"{name}: no recording is called {lacking}; upload it, or choose one")
        return {chosen: found[chosen]} if chosen else found
    # It may be talk.srt, talk.mp3.srt or talk.en.srt.
    namesakes = recordings_named(project, [PurePath(name).stem])
    only = list(project.recordings.all()[:2])
    if not only:
        raise InputError(f"{name}: a draft belongs to a recording, and the project has none yet")
    candidates = [chosen, *named.values(), *namesakes.values(), only[0] if len(only) == 1 else None]
    if not (recording := next(filter(None, candidates), None)):
        raise InputError(f"{name}: no recording has its name; choose the one that it belongs to")
    return {recording: next(iter(sources.values()))}
