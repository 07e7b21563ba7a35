from django.db import migrations


class Migration(migrations.Migration):
    """Apart from the last, since PostgreSQL alters no table that has checks pending."""

    dependencies = [
        ('corpus', '0003_drafts'),
    ]

    operations = [
        migrations.RemoveField(
            model_name='clip',
            name='machine_text',
        ),
    ]
