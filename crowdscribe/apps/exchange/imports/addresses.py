"""Which stored clip a table's URL or path means, from one import to the next."""

from collections.abc import Collection, Mapping

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.exchange.models import ClipAddress
from crowdscribe.formats.clip_names import path_parts, same_clips


def stored_names(
    project: Project, given: Collection[str], known: Collection[str]
) -> dict[str, str]:
    """The known clip that each unknown name means."""
    rows = ClipAddress.objects.filter(clip__project=project)
    clip_at = dict(rows.values_list("address", "clip__name"))
    taken = set(clip_at.values())
    alike = same_clips(given, known).items()
    same = {name: clip for name, clip in alike if clip not in taken or not _has_folders(name)}
    return same | {name: clip_at[name] for name in given if name in clip_at}


def keep_addresses(project: Project, same: Mapping[str, str]) -> None:
    ids = dict(project.clips.values_list("name", "pk")) if same else {}
    rows = (
        ClipAddress(clip_id=ids[clip], address=name)
        for name, clip in same.items()
        if _has_folders(name) and clip in ids
    )
    ClipAddress.objects.bulk_create(rows, ignore_conflicts=True)


def _has_folders(name: str) -> bool:
    return len(path_parts(name)) > 1
