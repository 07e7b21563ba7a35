from typing import Any

from django.db import migrations
from django.db.models import Value
from django.db.models.functions import Length, Replace


def count_words(apps: Any, schema_editor: Any) -> None:
    spaces = Length('text') - Length(Replace('text', Value(' '), Value('')))
    apps.get_model('reliability', 'Consensus').objects.exclude(text='').update(length=spaces + 1)


class Migration(migrations.Migration):

    dependencies = [
        ('reliability', '0003_drafts'),
    ]

    operations = [
        migrations.RunPython(count_words),
    ]
