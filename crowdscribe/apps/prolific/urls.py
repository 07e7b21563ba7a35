from django.urls import path

from crowdscribe.apps.prolific import views

project_patterns = [
    path("prolific/", views.prolific, name="prolific"),
    path("prolific/disconnect/", views.disconnect, name="disconnect-prolific"),
    path("prolific/studies/<int:pk>/", views.study, name="study"),
    path("batches/<int:pk>/recruit/", views.new_study, name="new-study"),
]
