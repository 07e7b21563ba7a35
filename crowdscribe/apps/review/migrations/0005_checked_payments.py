from django.db import migrations, models

HELP = "So it may have been paid by hand."


class Migration(migrations.Migration):
    dependencies = [("review", "0004_prolific")]

    operations = [
        # Every payout until now was made to be paid by hand.
        migrations.AddField(
            "payoutline", "downloaded", models.BooleanField(default=True, help_text=HELP)
        ),
        migrations.AlterField(
            "payoutline", "downloaded", models.BooleanField(default=False, help_text=HELP)
        ),
    ]
