"""The trail of decisions and exports."""

from crowdscribe.apps.accounts.models import Project, User


def record(project: Project, user: User | None, action: str, detail: str = "") -> None:
    """`action` is a short phrase in the past tense. With no user, the site or a command acted."""
    project.audit_entries.create(actor=user.username if user else "", action=action, detail=detail)
