import tempfile
from collections.abc import Sequence
from pathlib import Path

from django.core.files.storage import default_storage

from crowdscribe.apps.accounts.languages import language_name
from crowdscribe.apps.common.groups import in_groups
from crowdscribe.apps.corpus.cutting import RecordingCutter
from crowdscribe.apps.corpus.drafts.store import store_drafts
from crowdscribe.apps.corpus.models import Clip, Draft, Recording, StoredModel
from crowdscribe.apps.corpus.signals import corpus_changed
from crowdscribe.apps.corpus.speakers import speakers_named
from crowdscribe.apps.corpus.speech_models import choice
from crowdscribe.apps.corpus.speech_models.recognition import recognise
from crowdscribe.apps.corpus.speech_models.stored_files import ModelFiles, Parts, load
from crowdscribe.apps.corpus.speech_models.upload import checked_model, unpack
from crowdscribe.apps.jobs.kinds import job_kind
from crowdscribe.apps.jobs.models import Queue
from crowdscribe.apps.jobs.run import Run
from crowdscribe.errors import InputError
from crowdscribe.formats import draft

CLIPS_PER_DECODING = 20


@job_kind("corpus.cut_recording", Queue.LONG)
def cut_recording(run: Run, recording_id: int) -> None:
    project = run.project
    recording = Recording.objects.get(pk=recording_id)
    if recording.seconds is not None:
        return
    cutter = RecordingCutter(
        recording, lambda share: run.report(max(share, run.job.progress), "Cutting")
    )
    with recording.file.open("rb") as file:
        cut = cutter.clips(file)
    with run.writing():
        speakers = speakers_named(project, (speaker for _, speaker in cut))
        for clip, speaker in cut:
            clip.speaker = speakers.get(speaker)
            _save_cut_clip(clip, recording)
        recording.seconds = cutter.seconds_read
        recording.save(update_fields=["seconds"])
        cutter.forget_verdicts()
        if project.speech_models.filter(at_work=True, language=project.language).exists():
            transcribe_by_machine(recording)


def _save_cut_clip(clip: Clip, recording: Recording) -> None:
    namesake = Clip.objects.filter(project=clip.project, name=clip.name).first()
    if namesake is None:
        clip.save()
    elif namesake.audio:
        raise InputError(
            f"{recording.file_name}: the project already has a clip called {clip.name}; "
            "rename the file"
        )
    else:  # Its answers were imported without their audio.
        clip.pk = namesake.pk
        clip.save(update_fields=["recording", "start", "end", "audio"])
        corpus_changed.send(Recording, project=clip.project)


def transcribe_by_machine(recording: Recording) -> None:
    project = recording.project
    models = {
        language: files.to_json() for language, files in choice.working_models(project).items()
    }
    if project.language not in models:
        raise InputError(f"There is no speech model for {language_name(project.language)} yet.")
    call = transcribe_recording(recording_id=recording.pk, models=models)
    recording.machine_job = call.enqueue(project)
    recording.save(update_fields=["machine_job"])


@job_kind("corpus.transcribe_recording", Queue.LONG)
def transcribe_recording(run: Run, recording_id: int, models: dict[str, Parts]) -> None:
    clips = Clip.objects.filter(recording=recording_id).order_by("pk")
    calls = [
        transcribe_clips(parts=parts, clip_ids=group)
        for language, parts in models.items()
        for group in in_groups(
            list(clips.filter(language=language).values_list("pk", flat=True)), CLIPS_PER_DECODING
        )
    ]
    run.gather(calls, "Transcribing")


@job_kind("corpus.transcribe_clips", Queue.BULK)
def transcribe_clips(run: Run, parts: Parts, clip_ids: Sequence[int]) -> None:
    model = ModelFiles.from_json(parts)
    if not load(model).can_recognise:
        raise InputError(
            f"The {language_name(model.language)} model has no language model. "
            "An experiment makes one from the crowd's text: put its model to work."
        )
    clips = list(Clip.objects.filter(pk__in=clip_ids))
    texts = recognise(run, model, [str(clip.audio) for clip in clips])
    drafts = [
        Draft.of(clip, draft.Draft.of_text(text), model=model.engine, language=model.language)
        for clip, text in zip(clips, texts, strict=True)
    ]
    with run.writing():
        store_drafts(run.project, drafts)


@job_kind("corpus.check_model", Queue.LONG)
def check_model(run: Run, model_id: int, upload: str) -> None:
    stored = StoredModel.objects.get(pk=model_id)
    if stored.parts is None:
        if not default_storage.exists(upload):
            raise InputError(f"{stored.name}: it was refused and deleted; upload it again")
        try:
            with tempfile.TemporaryDirectory() as scratch, default_storage.open(upload) as file:
                unpack(file, stored.name, Path(scratch))
                checked = checked_model(Path(scratch), stored.name, stored.language)
                run.update()
                choice.register(stored, checked)
        except InputError:
            default_storage.delete(upload)
            raise
    default_storage.delete(upload)
