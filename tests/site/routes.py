"""Who may use each route. One that is not here fails tests/site/test_access.py."""

from django.urls import reverse

from crowdscribe.apps.editor.sound import Sound

REQUESTER = {"requester"}
READERS = {"requester", "researcher"}
TYPISTS = {"requester", "transcriber"}
MEMBERS = READERS | TYPISTS

# By who may use them, and by the kind of row that their address names.
_OF_A_PROJECT = [
    (MEMBERS, None, "project"),
    (TYPISTS, None, "work earnings"),
    (TYPISTS, "assignment", "answer save-draft prepare-next skip appeal"),
    (TYPISTS, "assignment", "assignment-audio assignment-waveform"),
    (READERS, None, "recordings batches clips transcribers statistics export download"),
    (READERS, None, "models experiments new-experiment events draft-imported spending"),
    (READERS, "job", "retry-job"),
    (READERS, "recording", "transcribe-recording read-recording"),
    (READERS, "recording", "recording-lines recording-marks recording-sound recording-peaks"),
    (REQUESTER, "recording", "edit-recording"),
    (READERS, "clip", "clip clip-audio excerpt-audio excerpt-waveform"),
    (READERS, "model", "download-model put-to-work remove-model"),
    (READERS, "batch", "batch"),
    (READERS, "transcriber", "transcriber"),
    (READERS, "experiment", "experiment test-clips experiment-table experiment-data"),
    (READERS, "experiment", "cancel-experiment repeat-experiment"),
    (READERS, "experiment", "rename-experiment delete-experiment"),
    (READERS, "export", "exported-file remove-export"),
    (READERS, "event", "event event-download"),
    (REQUESTER, None, "people audit settings work-settings delete-project links new-link"),
    (REQUESTER, None, "upload upload-gold import new-batch review reports pay correct new-event"),
    (REQUESTER, "membership", "remove-member"),
    (REQUESTER, "invitation", "revoke-invitation"),
    (REQUESTER, "recording", "remove-recording rename-recording"),
    (REQUESTER, None, "delete-imported choose-drafter"),
    (REQUESTER, "clip", "edit-gold settle-reports correct-clip"),
    (REQUESTER, None, "new-audit privacy privacy-settings suggestions mark-stretch"),
    (REQUESTER, "term", "remove-term"),
    (REQUESTER, "stretch", "show-stretch stretch-audio"),
    (REQUESTER, None, "speakers"),
    (REQUESTER, "speaker", "change-speaker"),
    (REQUESTER, "batch", "change-batch new-study"),
    (REQUESTER, None, "prolific disconnect-prolific"),
    (REQUESTER, "study", "study"),
    (REQUESTER, "payment", "bonus-payment"),
    (REQUESTER, "link", "edit-link switch-link"),
    (REQUESTER, "payout", "download-payout price-bonuses"),
    (REQUESTER, "transcriber", "block bonus anonymise"),
    (REQUESTER, "import", "import-preview confirm-import discard-import"),
    (REQUESTER, "event", "event-action"),
]
PROJECT_RULES = {name: (who, row) for who, row, names in _OF_A_PROJECT for name in names.split()}

ANYONE = {"sign-in", "admin-sign-in", "forgot-password", "set-language", "health"}
ANYONE |= {"api-schema", "api-docs"}
SIGNED_IN = {"projects", "password", "email", "sign-out", "tokens", "revoke-token", "new-project"}
BY_SECRET_LINK = {"join", "first-administrator", "reset-password", "public-link", "resume-visit"}
BY_SECRET_LINK |= {"live-type", "live-watch", "live-overlay"}
BY_TOKEN = {"metrics", "api-unknown"}

_OTHER_ARGUMENTS = {
    "system": "baseline",
    "name": "results",
    "content": "answers",
    "file_format": "tsv",
    "format_name": "vtt",
    "action": "end",
    "change": "save",
}


def named_rows(project):
    """A row of each kind, from a project that `furnish` has filled."""
    ana = project.transcribers.get(name="ana")
    experiment = project.experiments.earliest("pk")
    return {
        "assignment": ana.assignments.latest("pk"),
        "batch": project.batches.earliest("pk"),
        "clip": project.clips.earliest("pk"),
        "event": project.events.earliest("pk"),
        "experiment": experiment,
        "export": project.exports.earliest("pk"),
        "import": project.imports.earliest("pk"),
        "invitation": project.invitations.earliest("pk"),
        "job": experiment.job,
        "link": project.public_links.earliest("pk"),
        "membership": project.memberships.get(user__username="skipper"),
        "model": project.speech_models.earliest("pk"),
        "payment": project.bonus_payments.first(),
        "payout": project.payouts.earliest("pk"),
        "recording": project.recordings.earliest("pk"),
        "speaker": project.speakers.earliest("pk"),
        "stretch": project.hidden_stretches.first(),
        "study": project.studies.first(),
        "term": project.hidden_terms.first(),
        "transcriber": ana,
    }


def address(pattern, slug, rows):
    kind = PROJECT_RULES[pattern.name][1]
    known = _OTHER_ARGUMENTS | ({"pk": rows[kind].pk} if kind else {})
    arguments = {name: known[name] for name in pattern.pattern.converters}
    return reverse(pattern.name, kwargs={"slug": slug, **arguments})


def addresses_in_stored_data(project, patterns):
    """With their routes' names. An older version's data has no rows of the newer kinds."""
    rows = named_rows(project)
    Sound(rows["recording"]).make(lambda share: None)
    for pattern in patterns:
        if (kind := PROJECT_RULES[pattern.name][1]) is None or rows[kind]:
            yield pattern.name, address(pattern, project.slug, rows)
