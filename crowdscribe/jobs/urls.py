from django.urls import path

from crowdscribe.jobs import views

project_patterns = [path("jobs/<int:pk>/retry/", views.retry, name="retry-job")]
