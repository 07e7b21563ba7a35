from django.urls import path

from crowdscribe.apps.consensus import views

project_patterns = [
    path("clips/", views.clips, name="clips"),
    path("clips/<int:pk>/", views.clip, name="clip"),
    path("clips/<int:pk>/gold/", views.edit_gold, name="edit-gold"),
    path("batches/<int:pk>/", views.batch, name="batch"),
    path("transcribers/", views.transcribers, name="transcribers"),
    path("settings/", views.settings, name="settings"),
]
