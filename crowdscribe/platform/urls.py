from django.contrib import admin
from django.urls import include, path

from crowdscribe.accounts import urls as accounts
from crowdscribe.accounts.signing_in import SignIn
from crowdscribe.adaptation import urls as adaptation
from crowdscribe.api import urls as api
from crowdscribe.captioning import urls as captioning
from crowdscribe.corpus import urls as corpus
from crowdscribe.erasure import urls as erasure
from crowdscribe.erasure.imported_clip_views import delete_imported
from crowdscribe.exchange import urls as exchange
from crowdscribe.hits import urls as hits
from crowdscribe.jobs import urls as jobs
from crowdscribe.platform import monitoring, views
from crowdscribe.reliability import urls as reliability
from crowdscribe.review import urls as review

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
