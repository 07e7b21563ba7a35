from django.urls import path

from crowdscribe.apps.jobs import views

project_patterns = [path("jobs/<int:pk>/retry/", views.retry, name="retry-job")]
