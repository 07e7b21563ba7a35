"""What the page and the API send and get. Each request knows which rule it calls."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.corpus.models import MAX_NAME, Recording
from crowdscribe.apps.editor import finding, speakers, texts
from crowdscribe.apps.editor.lines import Basis
from crowdscribe.apps.editor.recutting import operations, replacing
from crowdscribe.formats.tables.reader import MAX_CELL_CHARACTERS

MOST_CLIPS = 500

Id = Annotated[int, Field(ge=1, le=2**53)]
Seconds = Annotated[float, Field(ge=0, le=10**6)]
Text = Annotated[str, Field(max_length=MAX_CELL_CHARACTERS, pattern=r"^[^\x00]*$")]
Name = Annotated[str, Field(max_length=MAX_NAME, pattern=r"^[^\x00]*$")]
Some = Field(min_length=1, max_length=MOST_CLIPS)


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Reply(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class LineOut(Reply):
    id: int = Field(description="The clip's.")
    start: float
    end: float
    speaker: str | None
    channel: int | None
    text: str
    basis: Basis
    edited: bool = Field(description="Some words were changed, and the rest not vouched for.")
    confidence: float | None


class RivalOut(Reply):
    text: str
    chance: float


class DoubtOut(Reply):
    start: int
    end: int
    options: list[RivalOut] = Field(description="The first stands there now.")


class MarksOut(Reply):
    id: int
    text: str
    timed: bool = Field(description="Otherwise the words share the clip by their lengths.")
    words: list[tuple[int, int, float, float]] = Field(
        description="Each one's first character, the one after its last, its start and its end."
    )
    doubts: list[DoubtOut]


class SavedOut(Reply):
    outcome: texts.Outcome
    line: LineOut


class RecutOut(Reply):
    old: list[LineOut]
    new: list[LineOut]


class MatchOut(Reply):
    clip_id: int
    recording_id: int | None
    where: str
    seconds: float
    text: str
    start: int
    end: int


class FoundOut(Reply):
    times: int
    clips: int
    matches: list[MatchOut] = Field(description=f"The first {finding.MOST_LISTED}.")


class ReplacedOut(Reply):
    clip_id: int
    before: str
    after: str


class TypedIn(Request):
    clip_id: Id
    base: Text = Field(description="The text that you started from.")
    text: Text
    checked: bool | None = Field(None, description="Whether you vouch for the whole clip.")
    unanswered: list[Text] = Field(
        [], max_length=20, description="Earlier saves from this base whose replies were lost."
    )


class SaveTexts(Request):
    texts: Annotated[list[TypedIn], Some]

    def run(self, project: Project, by: User) -> list[SavedOut]:
        typed = [texts.Typed(**one.model_dump()) for one in self.texts]
        return [SavedOut.model_validate(one) for one in texts.save_texts(project, typed, by)]


class Find(Request):
    words: Name
    match_case: bool = False
    whole_words: bool = True
    recording_id: Id | None = Field(None, description="With none, the whole project.")

    def search(self) -> finding.Search:
        return finding.Search(self.words, self.match_case, self.whole_words, self.recording_id)

    def run(self, project: Project, by: User) -> Any:
        return FoundOut.model_validate(finding.find(project, self.search(), by))


class Replace(Find):
    new: Name

    def run(self, project: Project, by: User) -> list[ReplacedOut]:
        replaced = finding.replace_all(project, self.search(), self.new, by)
        return [ReplacedOut.model_validate(one) for one in replaced]


class SeenIn(Request):
    clip_id: Id
    text: Text = Field(description="As you last saw it. If someone has typed since, it is refused.")

    def seen(self) -> replacing.Seen:
        return replacing.Seen(self.clip_id, self.text)


class Split(SeenIn):
    position: int | None = Field(None, ge=0, description="In the text, in characters.")
    seconds: Seconds | None = Field(None, description="In the recording. Give either, or both.")

    def run(self, recording: Recording, by: User) -> RecutOut:
        done = operations.split(recording, self.seen(), self.position, self.seconds, by)
        return RecutOut.model_validate(done)


class Retime(SeenIn):
    start: Seconds
    end: Seconds

    def run(self, recording: Recording, by: User) -> RecutOut:
        done = operations.retime(recording, self.seen(), self.start, self.end, by)
        return RecutOut.model_validate(done)


class Join(Request):
    clips: Annotated[list[SeenIn], Some]

    def run(self, recording: Recording, by: User) -> RecutOut:
        done = operations.join(recording, [one.seen() for one in self.clips], by)
        return RecutOut.model_validate(done)


class Swap(Join):
    back: Annotated[list[Id], Some]

    def run(self, recording: Recording, by: User) -> RecutOut:
        done = replacing.swap(recording, [one.seen() for one in self.clips], self.back, by)
        return RecutOut.model_validate(done)


class NewSpeakerIn(Request):
    clip_id: Id
    was: Name | None = Field(description="If it is someone else by now, it is refused.")
    name: Name | None


class ChangeSpeakers(Request):
    clips: Annotated[list[NewSpeakerIn], Some]

    def run(self, recording: Recording, by: User) -> list[LineOut]:
        changes = [speakers.NewSpeaker(**one.model_dump()) for one in self.clips]
        changed = speakers.change_speakers(recording, changes, by)
        return [LineOut.model_validate(line) for line in changed]
