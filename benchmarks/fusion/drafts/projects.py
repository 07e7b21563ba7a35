"""Real clips with one machine's drafts and the crowd's answers, and what a draft may come with."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from benchmarks.fusion.drafts.material import SOURCES, drafted_of, records
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.draft import Draft
from crowdscribe.formats.draft_table import read_drafts
from crowdscribe.fusion.drafts.drafted import Drafted
from testkit.crowd_data import read_set

PUBLISHED = "rnnt-clean"

MODES: dict[str, Callable[[Drafted], Drafted]] = {
    "audio": lambda one: one,
    "word confidences": lambda one: Drafted(replace(one.draft, confidence=None, missed=None)),
    "clip confidence": lambda one: Drafted(Draft.of_text(one.draft.text, one.draft.confidence)),
    "text": lambda one: Drafted(Draft.of_text(one.draft.text)),
}


@dataclass(frozen=True)
class Project:
    name: str
    drafts: dict[str, Drafted]
    answers: list[Answer]
    gold: dict[str, str]

    def of_clips(self, clips: Collection[str]) -> "Project":
        drafts = {clip: one for clip, one in self.drafts.items() if clip in clips}
        answers = [answer for answer in self.answers if answer.clip in drafts]
        return Project(self.name, drafts, answers, {clip: self.gold[clip] for clip in drafts})

    def of_speakers(self, speakers: Collection[str], held: bool = True) -> "Project":
        return self.of_clips(
            {clip for clip in self.drafts if (speaker_of(clip) in speakers) == held}
        )

    def given(self, mode: str) -> "Project":
        return replace(self, drafts={clip: MODES[mode](one) for clip, one in self.drafts.items()})


def speaker_of(clip: str) -> str:
    return clip.partition("-")[0]


@cache
def projects(corpora: Path, work: Path) -> dict[str, Project]:
    crowd = read_set(corpora, "librispeech")
    published = read_drafts(corpora / "librispeech" / "drafts.tsv")
    drafts = {PUBLISHED: {clip: Drafted(draft) for clip, draft in published.items()}}
    for source in SOURCES:
        made = records(corpora, work, source) if source.corpus == "librispeech" else ()
        if own := {clip.name: drafted_of(source, record) for clip, record in made}:
            drafts[str(source)] = own
    return {
        name: Project(name, own, crowd.answers, crowd.gold).of_clips(own)
        for name, own in drafts.items()
    }
