"""The one way in for drafts, whether the site made them or someone brought them."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q, QuerySet

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.corpus.models import Clip, Draft
from crowdscribe.apps.corpus.signals import drafts_stored

SHOWN = Q(draft__shown=True)
KEPT_FROM_THE_MACHINE = SHOWN | Q(draft__file_name__gt="")


@transaction.atomic
def store_drafts(project: Project, drafts: Sequence[Draft]) -> list[Draft]:
    """Set off their fusion, and return those that were stored. Each is of a different clip.

    A draft that people have been shown stays, and the site's own never replaces a brought one.
    """
    columns = [field.name for field in Draft._meta.concrete_fields if not field.primary_key]
    stored: list[Draft] = []
    for group in in_groups(drafts):
        clips = project.clips.filter(pk__in=[draft.pk for draft in group])
        _lock(clips)
        free = set(clips.exclude(SHOWN).values_list("pk", flat=True))
        unclaimed = set(clips.exclude(KEPT_FROM_THE_MACHINE).values_list("pk", flat=True))
        new = [draft for draft in group if draft.pk in (free if draft.file_name else unclaimed)]
        Draft.objects.bulk_create(
            new, update_conflicts=True, unique_fields=["clip"], update_fields=columns
        )
        if new:
            drafts_stored.send(Draft, project=project, clip_ids=[draft.pk for draft in new])
        stored += new
    return stored


@transaction.atomic
def mark_shown(clips: QuerySet[Clip]) -> None:
    """Call it before reading a draft for people to review. From then on it is never replaced."""
    _lock(clips)
    Draft.objects.filter(clip__in=clips).update(shown=True)


def _lock(clips: QuerySet[Clip]) -> None:
    rows = Clip.objects.filter(pk__in=clips.values("pk")).order_by("pk")
    list(rows.select_for_update(no_key=True).values("pk"))
