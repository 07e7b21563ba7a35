from django.urls import path

from crowdscribe.exchange import views

project_patterns = [
    path("export/<slug:content>.<slug:file_format>", views.download_export, name="export"),
]
