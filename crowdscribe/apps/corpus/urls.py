from django.urls import path

from crowdscribe.apps.corpus import speaker_views, views
from crowdscribe.apps.corpus.speech_models import views as model_views

project_patterns = [
    path("recordings/", views.recordings, name="recordings"),
    path("recordings/upload/", views.upload, name="upload"),
    path("recordings/<int:pk>/transcribe/", views.transcribe, name="transcribe-recording"),
    path("recordings/<int:pk>/rename/", views.rename, name="rename-recording"),
    path("speakers/", speaker_views.speakers, name="speakers"),
    path("speakers/<int:pk>/", speaker_views.change_speaker, name="change-speaker"),
    path("imported-clips/draft/", views.draft_imported, name="draft-imported"),
    path("gold/", views.upload_gold, name="upload-gold"),
    path("clips/<int:pk>/audio/", views.clip_audio, name="clip-audio"),
    path("clips/<int:pk>/excerpt/", views.excerpt_audio, name="excerpt-audio"),
    path("clips/<int:pk>/waveform/", views.excerpt_waveform, name="excerpt-waveform"),
    path("models/", model_views.models, name="models"),
    path("models/drafting/", model_views.choose_drafter, name="choose-drafter"),
    path("models/<int:pk>/download/", model_views.download, name="download-model"),
    path("models/<int:pk>/work/", model_views.put_to_work, name="put-to-work"),
    path("models/<int:pk>/remove/", model_views.remove, name="remove-model"),
]
