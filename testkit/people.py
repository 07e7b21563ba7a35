"""Many transcribers at once, without the cost of their passwords. This runs inside a site."""

from django.test import Client

from crowdscribe.apps.accounts.models import Role, User
from crowdscribe.apps.hits.recruiting.transcribers import enrol, set_profile


def signed_in_transcribers(project, count):
    """Returns the cookies of each."""
    sessions = []
    for number in range(count):
        user, _ = User.objects.get_or_create(username=f"typist-{number}")
        project.memberships.get_or_create(user=user, role=Role.TRANSCRIBER)
        set_profile(enrol(project, user), "en", experienced=True)
        client = Client()
        client.force_login(user)
        sessions.append({"sessionid": client.cookies["sessionid"].value})
    return sessions
