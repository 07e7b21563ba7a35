"""The `crowdscribe` command with the shortest turns, so that a tiny model's work has many."""

import django

from crowdscribe.platform import celery_app  # noqa: F401  It names the settings.

django.setup()

from crowdscribe.apps.corpus.drafts import turns  # noqa: E402
from crowdscribe.apps.experiments.fine_tuning import model_jobs  # noqa: E402
from crowdscribe.cli.main import main  # noqa: E402

turns.TURN_SECONDS = turns._TURN_PER_LOADING = model_jobs.LEAST_TURN = 0
main()
