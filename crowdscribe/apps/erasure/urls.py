from django.urls import path

from crowdscribe.apps.erasure import views

project_patterns = [
    path("recordings/<int:pk>/remove/", views.delete_recording, name="remove-recording"),
    path("transcribers/<int:pk>/anonymise/", views.anonymise, name="anonymise"),
    path("settings/delete/", views.delete_project, name="delete-project"),
]
