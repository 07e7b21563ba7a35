from django.urls import path

from crowdscribe.apps.editor import views

project_patterns = [
    path("recordings/<int:pk>/read/", views.editor, name="read-recording"),
    path("recordings/<int:pk>/lines/", views.lines, name="recording-lines"),
    path("recordings/<int:pk>/marks/", views.marks, name="recording-marks"),
    path("recordings/<int:pk>/sound/", views.sound, name="recording-sound"),
    path("recordings/<int:pk>/peaks/", views.peaks, name="recording-peaks"),
    path("recordings/<int:pk>/edit/<change>/", views.edit, name="edit-recording"),
]
