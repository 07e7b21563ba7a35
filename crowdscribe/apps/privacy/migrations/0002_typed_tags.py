"""Tags such as [name] that were typed before they hid anything. A job now tones their clips."""

from typing import Any

from django.db import migrations

from crowdscribe.apps.jobs.cache import content_key
from crowdscribe.text.tags import has_private_tag


def hold_back_tagged_clips(apps: Any, schema_editor: Any) -> None:
    Clip, Job = apps.get_model("corpus", "Clip"), apps.get_model("jobs", "Job")
    projects = set()
    for column in ("gold", "draft__text", "assignments__text", "consensus__readable"):
        texts = Clip.objects.filter(**{f"{column}__regex": r"[\[{<【]"})
        for pk, project, text in list(texts.values_list("pk", "project", column)):
            if has_private_tag(text):
                Clip.objects.filter(pk=pk).update(awaits_hiding=True)
                projects.add(project)
    for project in projects:
        kind = "privacy.search"
        job = Job.objects.create(
            project_id=project, kind=kind, arguments={}, key=content_key(kind, {}), queue="long"
        )
        apps.get_model("privacy", "PrivacySettings").objects.create(project_id=project, job=job)


class Migration(migrations.Migration):
    dependencies = [
        ("privacy", "0001_initial"),
        ("hits", "0006_privacy"),
        ("reliability", "0005_editing"),
    ]

    operations = [migrations.RunPython(hold_back_tagged_clips, migrations.RunPython.noop)]
