"""Spending a batch's budget on the clips that another answer would improve most."""

from django.db.models import F, Q, Sum

from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.hits.batches.lifecycle import ask_for_more
from crowdscribe.apps.hits.models import Batch
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.fusion.buying.budget import Prospect, clips_to_extend
from crowdscribe.fusion.reviewing.doubts import Kind


@job_kind("reliability.buy_answers", Queue.SHORT)
def buy_answers(run: Run, batch_id: int) -> None:
    with run.writing():
        batch = Batch.objects.select_for_update(no_key=True).get(pk=batch_id)  # One at a time.
        hits = batch.hits.filter(closed=False)
        # A clip's answers from an import, an audit or a trial count too. Its draft does not.
        fused = hits.annotate(
            given=Sum("clip__hits__answered"),
            asked_for=Sum("clip__hits__wanted"),
            blind=Sum("clip__hits__answered", filter=Q(clip__hits__batch__kind=Kind.BLIND)),
        ).filter(given=F("asked_for"), blind__gt=0, clip__consensus__used__gte=F("given"))
        rows = fused.values_list("clip__name", "pk", "blind", "clip__consensus__gain")
        hit_of_clip = {clip: pk for clip, pk, _, _ in rows}
        chosen = clips_to_extend(
            {clip: Prospect(used, gain) for clip, _, used, gain in rows},
            maximum=batch.most_per_hit,
            answers_left=batch.answer_budget
            - batch.hits.aggregate(all=Sum("wanted", default=0))["all"],
            waiting=hits.count() - len(hit_of_clip),
        )
        for group in in_groups([hit_of_clip[clip] for clip in chosen]):
            ask_for_more(batch.hits.filter(pk__in=group), 1)
