import numpy as np
import pytest

from crowdscribe.apps.corpus.clip_audio import load_samples, original_sound, store_samples
from crowdscribe.apps.corpus.drafts.store import store_drafts
from crowdscribe.apps.corpus.models import Draft
from crowdscribe.audio.samples import SAMPLE_RATE
from crowdscribe.formats import draft
from testkit.site import run_jobs
from testkit.toy_engine import use_toy_engine
from tests.api.conftest import api, with_token  # noqa: F401


class Visit:
    """A recording of noise, in clips of 4 seconds. A draft's words take half a second each."""

    def __init__(self, project, count=3, name="visit"):
        self.project = project
        self.recording = project.recordings.create(
            name=name, file_name=f"{name}.wav", cutting="pauses", seconds=4.5 * count
        )
        self.clips = [self.add(f"{name}-{n + 1:04}", 4.5 * n) for n in range(count)]

    def add(self, name, start, **columns):
        noise = np.random.default_rng(int(start)).integers(-3000, 3000, 4 * SAMPLE_RATE, np.int16)
        return self.recording.clips.create(
            project=self.project,
            name=name,
            language="en",
            start=start,
            end=start + 4,
            audio=store_samples(self.project, noise),
            **columns,
        )

    def draft(self, *texts):
        """A word may have a rival after a bar. One with a ~ before it is doubted."""

        def word(at, written):
            text, *rivals = written.lstrip("~").split("|")
            sure = 0.5 if written[0] == "~" else 0.99
            return draft.DraftWord(
                text, at / 2, at / 2 + 0.5, sure, tuple((r, 0.3) for r in rivals)
            )

        drafts = [
            Draft.of(
                clip, draft.Draft(tuple(word(*one) for one in enumerate(text.split())), 0.9, 0)
            )
            for clip, text in zip(self.clips, texts, strict=False)
            if text is not None
        ]
        store_drafts(self.project, drafts)
        run_jobs()

    def __getitem__(self, at):
        return self.project.clips.get(pk=self.clips[at].pk)

    def toned(self, at):
        """From when to when its sound differs from the original, by the samples themselves."""
        name = str(self[at].audio)
        changed = np.flatnonzero(load_samples(name) != load_samples(original_sound(name)))
        return tuple(np.round(changed[[0, -1]] / SAMPLE_RATE, 2)) if len(changed) else None


@pytest.fixture
def new_visit(project, monkeypatch):
    use_toy_engine(monkeypatch)
    return lambda *args, **options: Visit(project, *args, **options)


@pytest.fixture
def visit(new_visit):
    return new_visit()
