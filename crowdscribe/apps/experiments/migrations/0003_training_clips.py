from typing import Any

from django.db import migrations


def rename_argument(apps: Any, schema_editor: Any) -> None:
    """So that an experiment that was queued, or has stopped, can go on."""
    jobs = apps.get_model("jobs", "Job").objects
    for job in jobs.filter(kind__in=["adaptation.train", "adaptation.accumulate_chunk"]).iterator():
        if "lessons" in job.arguments:
            job.arguments["clips"] = job.arguments.pop("lessons")
            job.save(update_fields=["arguments"])


class Migration(migrations.Migration):
    dependencies = [("adaptation", "0002_evidence"), ("jobs", "0003_plain_errors")]

    operations = [migrations.RunPython(rename_argument, migrations.RunPython.noop)]
