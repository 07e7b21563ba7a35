from django.urls import path

from crowdscribe.apps.privacy import views

project_patterns = [
    path("privacy/", views.privacy, name="privacy"),
    path("privacy/suggestions/", views.suggestions, name="suggestions"),
    path("privacy/settings/", views.save_settings, name="privacy-settings"),
    path("privacy/terms/<int:pk>/remove/", views.remove_term, name="remove-term"),
    path("privacy/stretches/", views.mark_stretch, name="mark-stretch"),
    path("privacy/stretches/<int:pk>/show/", views.show_stretch, name="show-stretch"),
    path("privacy/stretches/<int:pk>/audio/", views.stretch_audio, name="stretch-audio"),
]
