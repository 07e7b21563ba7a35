from django.urls import path

from crowdscribe.apps.erasure import views
from crowdscribe.apps.erasure.imported_clip_views import delete_imported

project_patterns = [
    path("recordings/<int:pk>/remove/", views.delete_recording, name="remove-recording"),
    path("recordings/imported/delete/", delete_imported, name="delete-imported"),
    path("transcribers/<int:pk>/anonymise/", views.anonymise, name="anonymise"),
    path("settings/delete/", views.delete_project, name="delete-project"),
]
