from django.contrib import admin
from django.urls import include, path

from crowdscribe.apps.accounts import urls as accounts
from crowdscribe.apps.accounts.signing_in import SignIn
from crowdscribe.apps.api import urls as api
from crowdscribe.apps.consensus import urls as consensus
from crowdscribe.apps.corpus import urls as corpus
from crowdscribe.apps.editor import urls as editor
from crowdscribe.apps.erasure import urls as erasure
from crowdscribe.apps.events import urls as events
from crowdscribe.apps.exchange import urls as exchange
from crowdscribe.apps.experiments import urls as experiments
from crowdscribe.apps.hits import urls as hits
from crowdscribe.apps.jobs import urls as jobs
from crowdscribe.apps.privacy import urls as privacy
from crowdscribe.apps.prolific import urls as prolific
from crowdscribe.apps.review import urls as review
from crowdscribe.apps.spending import urls as spending
from crowdscribe.platform import monitoring
from crowdscribe.platform.pages.overview import overview

project_patterns = [
    *hits.project_patterns,  # Routes are tried in turn, and a crowd asks for these.
    path("", overview, name="project"),
    *accounts.project_patterns,
    *jobs.project_patterns,
    *erasure.project_patterns,
    *corpus.project_patterns,
    *prolific.project_patterns,
    *consensus.project_patterns,
    *spending.project_patterns,
    *privacy.project_patterns,
    *review.project_patterns,
    *editor.project_patterns,
    *experiments.project_patterns,
    *events.project_patterns,
    *exchange.project_patterns,
]

urlpatterns = [
    *accounts.urlpatterns,
    *hits.urlpatterns,
    *events.urlpatterns,
    *api.urlpatterns,
    path("projects/<slug>/", include(project_patterns)),
    path("healthz", monitoring.health, name="health"),
    path("metrics", monitoring.metrics, name="metrics"),
    # The admin's own form would be a way round the limit on guesses.
    path("admin/login/", SignIn.as_view(), name="admin-sign-in"),
    path("admin/", admin.site.urls),
]

handler500 = "crowdscribe.platform.middleware.server_error"
