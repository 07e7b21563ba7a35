from django.urls import path

from crowdscribe.apps.spending import views

project_patterns = [
    path("batches/new/", views.new_batch, name="new-batch"),
    path("spending/", views.spending, name="spending"),
    path("spending/audit/", views.new_audit, name="new-audit"),
]
