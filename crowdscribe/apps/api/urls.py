from django.contrib.auth.decorators import login_not_required
from django.urls import URLPattern, include, path, re_path

from crowdscribe.apps.api import views
from crowdscribe.apps.api.root import api

_patterns, _app, _namespace = api.urls
# A token stands in for signing in, and every operation checks it.
operations = [pattern for pattern in _patterns if getattr(pattern, "name", "") != "api-root"]
for pattern in operations:
    assert isinstance(pattern, URLPattern)
    login_not_required(pattern.callback)

urlpatterns = [
    path("tokens/", views.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", views.revoke_token, name="revoke-token"),
    path("api/v1/openapi.json", views.schema, name="api-schema"),
    path("api/v1/docs", views.docs, name="api-docs"),
    path("api/v1/", include((operations, _app), _namespace)),
    re_path(r"^api/v1/(?P<rest>(?s:.*))", views.unknown, name="api-unknown"),
]
