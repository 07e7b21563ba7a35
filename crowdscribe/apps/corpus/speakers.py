from collections.abc import Iterable

from crowdscribe.apps.accounts.models import Project
from crowdscribe.apps.corpus.models import MAX_NAME, Speaker
from crowdscribe.errors import InputError


def check_names(kind: str, names: Iterable[str]) -> None:
    for name in names:
        if len(name) > MAX_NAME:
            raise InputError(f"the {kind} {name[:40]!r}… has a name over {MAX_NAME} characters")


def speakers_named(project: Project, names: Iterable[str | None]) -> dict[str | None, Speaker]:
    """The project's speakers by name, with any new ones among these made."""
    wanted = sorted({name for name in names if name})
    check_names("speaker", wanted)
    new = [Speaker(project=project, name=name) for name in wanted]
    Speaker.objects.bulk_create(new, ignore_conflicts=True)
    return {speaker.name: speaker for speaker in project.speakers.all()}
