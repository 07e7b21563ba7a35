from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.i18n import set_language

from crowdscribe.apps.hits.batches import views
from crowdscribe.apps.hits.recruiting import views as recruiting
from crowdscribe.apps.hits.work import workbench

urlpatterns = [
    path("take-part/<token>/", recruiting.arrive, name="public-link"),
    path("visit/<token>/", recruiting.resume_visit, name="resume-visit"),
    path("language/", login_not_required(set_language), name="set-language"),
]

project_patterns = [
    path("batches/", views.batches, name="batches"),
    path("batches/<int:pk>/change/", views.change_batch, name="change-batch"),
    path("settings/work/", views.work_settings, name="work-settings"),
    path("links/", recruiting.links, name="links"),
    path("links/new/", recruiting.new_link, name="new-link"),
    path("links/<int:pk>/", recruiting.edit_link, name="edit-link"),
    path("links/<int:pk>/switch/", recruiting.switch_link, name="switch-link"),
    path("work/", workbench.work, name="work"),
    path("work/<int:pk>/", workbench.answer, name="answer"),
    path("work/<int:pk>/draft/", workbench.save_draft, name="save-draft"),
    path("work/<int:pk>/next/", workbench.prepare_next, name="prepare-next"),
    path("work/<int:pk>/skip/", workbench.skip, name="skip"),
    path("work/<int:pk>/audio/", workbench.assignment_audio, name="assignment-audio"),
    path("work/<int:pk>/waveform/", workbench.assignment_waveform, name="assignment-waveform"),
]
