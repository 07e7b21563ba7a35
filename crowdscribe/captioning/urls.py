from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
project_patterns: list[URLPattern] = []
