"""The `crowdscribe` command, without the check that an assignment is still unanswered."""

import django

from crowdscribe.platform import celery_app  # noqa: F401  It names the settings.

django.setup()

from crowdscribe.apps.hits.models import Assignment  # noqa: E402
from crowdscribe.cli.main import main  # noqa: E402

Assignment.open_to_answer = True
main()
