"""Clips with made-up drafts, for tests of the site that need no recogniser."""

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.drafts.store import store_drafts
from crowdscribe.apps.corpus.models import Draft
from crowdscribe.formats import draft
from testkit.site import SENTENCES, run_jobs, text_clips


def written(text, seconds=0.4, **doubts):
    """Each doubt is a word's confidence, and then its rivals."""
    words = []
    for at, word in enumerate(text.split()):
        confidence, *rivals = doubts.get(word.strip(",."), [0.998])
        ranked = tuple((rival, (1 - confidence) / (len(rivals) + 1)) for rival in rivals)
        words.append(draft.DraftWord(word, at * seconds, (at + 0.75) * seconds, confidence, ranked))
    return draft.Draft(tuple(words))


def drafted_clips(project, drafts):
    """One for each draft. None stands for a clip without."""
    clips = text_clips(project, len(drafts))
    project.clips.update(end=10)
    pairs = zip(clips, drafts, strict=True)
    store_drafts(project, [Draft.of(clip, one, model="made up") for clip, one in pairs if one])
    run_jobs()
    return clips


def draft_the_sentences(slug):
    """For a served site with the test recording. The third word of each is wrong, and doubted."""
    project, drafts = Project.objects.get(slug=slug), []
    for clip, row in zip(project.clips.order_by("start"), SENTENCES, strict=True):
        words = row["text"].split()
        right, words[2] = words[2], "umber"
        doubts = {"umber": [0.45, right, "amber"], words[-2]: [0.8, "other"]}
        whole = written(" ".join(words), clip.seconds / len(words), **doubts)
        drafts.append(Draft.of(clip, whole, model="made up"))
    store_drafts(project, drafts)
    run_jobs()
