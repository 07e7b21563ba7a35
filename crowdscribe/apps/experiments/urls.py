from django.urls import path

from crowdscribe.apps.experiments import views

project_patterns = [
    path("experiments/", views.experiment_list, name="experiments"),
    path("experiments/new/", views.new_experiment, name="new-experiment"),
    path("experiments/<int:pk>/", views.experiment, name="experiment"),
    path("experiments/<int:pk>/clips/<slug:system>/", views.test_clips, name="test-clips"),
    path("experiments/<int:pk>/<slug:name>.csv", views.download_table, name="experiment-table"),
    path("experiments/<int:pk>/data/", views.download_data, name="experiment-data"),
    path("experiments/<int:pk>/cancel/", views.cancel, name="cancel-experiment"),
    path("experiments/<int:pk>/repeat/", views.repeat, name="repeat-experiment"),
    path("experiments/<int:pk>/rename/", views.rename, name="rename-experiment"),
    path("experiments/<int:pk>/delete/", views.delete, name="delete-experiment"),
]
