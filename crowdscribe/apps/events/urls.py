from django.urls import path

from crowdscribe.apps.events import public, views

urlpatterns = [
    path("live/type/<token>/", public.type_along, name="live-type"),
    path("live/watch/<token>/", public.watch, {"template": "events/watch.html"}, "live-watch"),
    path(
        "live/overlay/<token>/",
        public.watch,
        {"template": "events/overlay.html"},
        "live-overlay",
    ),
]
project_patterns = [
    path("events/", views.event_list, name="events"),
    path("events/new/", views.new_event, name="new-event"),
    path("events/<int:pk>/", views.event_page, name="event"),
    path("events/<int:pk>/captions.<format_name>", views.event_download, name="event-download"),
    path("events/<int:pk>/<action>/", views.event_action, name="event-action"),
]
