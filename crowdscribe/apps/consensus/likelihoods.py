"""The drafting model's opinion of the answers. Fusion goes ahead without it, and again with it."""

from collections.abc import Iterable
from typing import Any

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.clip_audio import load_samples
from crowdscribe.apps.corpus.models import Draft
from crowdscribe.apps.hits.counted_answers import as_answers, counted
from crowdscribe.apps.jobs.cache import content_key
from crowdscribe.engines.interface import DraftingModel
from crowdscribe.formats.answer import Answer
from crowdscribe.fusion.drafts.likelihoods import LIKELIHOODS_VERSION, measure_likelihoods


def key_of(answers: Iterable[Answer]) -> str:
    return content_key(LIKELIHOODS_VERSION, sorted({answer.text for answer in answers}))


def measured(project: Project, draft: Draft, model: DraftingModel) -> dict[str, Any]:
    """The draft's new columns, for its clip's answers as they are now."""
    answers = list(as_answers(counted(project).filter(clip=draft.pk)))
    aligner = model.aligner(load_samples(str(draft.clip.audio)))
    texts = [answer.text for answer in answers]
    return {
        "likelihoods": measure_likelihoods(draft.whole(), texts, aligner, draft.language),
        "likelihoods_key": key_of(answers),
        "likelihoods_due": False,
    }
