from django.urls import path

from crowdscribe.apps.exchange import views

project_patterns = [
    path("import/", views.imports, name="import"),
    path("import/<int:pk>/", views.preview, name="import-preview"),
    path("import/<int:pk>/confirm/", views.confirm, name="confirm-import"),
    path("import/<int:pk>/discard/", views.discard, name="discard-import"),
    path("export/", views.exports, name="export"),
    path("export/<slug:content>.<slug:file_format>", views.download, name="download"),
    path("export/<int:pk>/file/", views.exported_file, name="exported-file"),
    path("export/<int:pk>/remove/", views.remove_export, name="remove-export"),
]
