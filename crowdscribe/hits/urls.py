from django.urls import URLPattern, path

from crowdscribe.hits import views, workbench

urlpatterns: list[URLPattern] = []
project_patterns = [
    path("batches/", views.batches, name="batches"),
    path("batches/new/", views.new_batch, name="new-batch"),
    path("work/", workbench.work, name="work"),
    path("work/<int:pk>/", workbench.answer, name="answer"),
    path("work/<int:pk>/audio/", workbench.assignment_audio, name="assignment-audio"),
]
