from django.contrib import admin
from django.urls import include, path

from crowdscribe.apps.accounts import urls as accounts
from crowdscribe.apps.accounts.signing_in import SignIn
from crowdscribe.apps.api import urls as api
from crowdscribe.apps.consensus import urls as reliability
from crowdscribe.apps.corpus import urls as corpus
from crowdscribe.apps.erasure import urls as erasure
from crowdscribe.apps.erasure.imported_clip_views import delete_imported
from crowdscribe.apps.events import urls as captioning
from crowdscribe.apps.exchange import urls as exchange
from crowdscribe.apps.experiments import urls as adaptation
from crowdscribe.apps.hits import urls as hits
from crowdscribe.apps.jobs import urls as jobs
from crowdscribe.apps.review import urls as review
from crowdscribe.platform import monitoring, views

project_patterns = [
    path("", views.overview, name="project"),
    *accounts.project_patterns,
    *jobs.project_patterns,
    *erasure.project_patterns,
    path("recordings/imported/delete/", delete_imported, name="delete-imported"),
    *corpus.project_patterns,
    *hits.project_patterns,
    *reliability.project_patterns,
    *review.project_patterns,
    *adaptation.project_patterns,
    *captioning.project_patterns,
    *exchange.project_patterns,
]

urlpatterns = [
    *accounts.urlpatterns,
    *hits.urlpatterns,
    *captioning.urlpatterns,
    *api.urlpatterns,
    path("projects/<slug>/", include(project_patterns)),
    path("healthz", monitoring.health, name="health"),
    path("metrics", monitoring.metrics, name="metrics"),
    # The admin's own form would be a way round the limit on guesses.
    path("admin/login/", SignIn.as_view(), name="admin-sign-in"),
    path("admin/", admin.site.urls),
]

handler500 = "crowdscribe.platform.middleware.server_error"
