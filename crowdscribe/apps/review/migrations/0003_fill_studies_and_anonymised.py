from typing import Any

from django.db import migrations
from django.db.models import BigIntegerField, OuterRef, Subquery
from django.db.models.functions import Cast, Substr


def fill(apps: Any, schema_editor: Any) -> None:
    """Rewards learn their visit, and those already anonymised are known to be."""
    answer_id = Cast(Substr(OuterRef("key"), len("answer:") + 1), BigIntegerField())
    answer = apps.get_model("hits", "Assignment").objects.filter(pk=answer_id)
    rewards = apps.get_model("review", "Entry").objects.filter(key__startswith="answer:")
    rewards.update(visit=Subquery(answer.values("visit")))
    trail = apps.get_model("accounts", "AuditEntry").objects
    people = apps.get_model("hits", "Transcriber").objects
    for entry in trail.filter(action="anonymised a transcriber"):
        if person := people.filter(pk=entry.detail.removeprefix("Transcriber ")).first():
            apps.get_model("review", "Anonymised").objects.get_or_create(transcriber=person)


class Migration(migrations.Migration):

    dependencies = [
        ("accounts", "0002_audit"),
        ("review", "0002_studies_and_anonymised"),
    ]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
