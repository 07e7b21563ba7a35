"""Projects, their settings, their people and their jobs."""

from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Any

from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status

from crowdscribe.apps.accounts import membership
from crowdscribe.apps.accounts.access import ProjectRequest, UserRequest
from crowdscribe.apps.accounts.forms import InvitationForm, ProjectForm
from crowdscribe.apps.accounts.models import Invitation, Project, Role
from crowdscribe.apps.api.access import ANY_USER, READERS, REQUESTERS
from crowdscribe.apps.api.form_bodies import body_for, validated
from crowdscribe.apps.api.shapes import JobOut, Page, Paging, page
from crowdscribe.apps.common.pages import site_address
from crowdscribe.apps.consensus.forms import FusionSettingsForm, save_settings
from crowdscribe.apps.consensus.models import FusionSettings, Method
from crowdscribe.apps.erasure.projects import delete_confirmed
from crowdscribe.apps.hits.models import WorkSettings
from crowdscribe.apps.hits.settings_form import WorkSettingsForm
from crowdscribe.apps.jobs import lifecycle
from crowdscribe.apps.jobs.models import UNFINISHED

top_router = Router(tags=["Projects"])
router = Router(tags=["Projects"])

NewProject: Any = body_for("NewProject", ProjectForm, required=["name"])
SettingsIn: Any = body_for("SettingsIn", ProjectForm, FusionSettingsForm)
WorkSettingsIn: Any = body_for("WorkSettingsIn", WorkSettingsForm)
NewInvitation: Any = body_for("NewInvitation", InvitationForm, required=["role"])


class ProjectOut(Schema):
    slug: str = Field(description="Its name in addresses.")
    name: str
    languages: list[str] = Field(description="The main one first.")
    currency: str = Field(description="Of every amount in it, as an ISO 4217 code.")
    role: Role = Field(description="Yours.")
    synthetic: bool = Field(description="Its voices are synthesised, its transcribers simulated.")
    created_at: datetime

    @staticmethod
    def resolve_role(project: Project, context: dict[str, UserRequest]) -> Role | None:
        return context["request"].user.role_in(project)


class SettingsOut(Schema):
    name: str = Field(alias="project.name")
    languages: list[str] = Field(alias="project.languages")
    currency: str = Field(alias="project.currency")
    method: Method
    alpha: float | None
    beta: float | None
    empty_confidence: float | None


class WorkSettingsOut(Schema):
    glossary: str
    tags: str
    letters: str
    entry_clips: int
    entry_max_wer: int
    budget_cap: Decimal | None


class MemberOut(Schema):
    id: int
    user: str = Field(alias="user.username")
    role: Role


class InvitationOut(Schema):
    id: int
    role: Role
    url: str
    expires_at: datetime

    @staticmethod
    def resolve_url(invitation: Invitation, context: dict[str, UserRequest]) -> str:
        return site_address(context["request"]) + invitation.get_absolute_url()


class AuditOut(Schema):
    id: int
    at: datetime
    actor: str = Field(description="Empty for the site itself, or a command.")
    action: str
    detail: str


class JobFilter(Paging):
    unfinished: bool = Field(False, description="Only those that are queued or at work.")


@top_router.get("/projects", auth=ANY_USER, response=Page[ProjectOut])
def list_projects(request: UserRequest, paging: Query[Paging]) -> Any:
    """Those in which you have a role."""
    return page(request, paging, request.user.projects().order_by("pk"))


@top_router.post("/projects", auth=ANY_USER, response={201: ProjectOut})
def create_project(request: UserRequest, body: NewProject) -> Any:
    """For administrators, and the requesters of any project."""
    if not request.user.can_create_projects:
        raise PermissionDenied
    form = validated(ProjectForm, body)
    return Status(201, membership.create_project(form.instance, request.user))


@top_router.get("/projects/{slug}", auth=READERS, response=ProjectOut)
def get_project(request: ProjectRequest, slug: str) -> Any:
    return request.project


@top_router.delete("/projects/{slug}", auth=REQUESTERS, response={204: None})
def delete_project(request: ProjectRequest, slug: str, name: str, settled: bool = False) -> None:
    """For good, with all its files. Give its `name` to confirm, and `settled` if money is owed."""
    delete_confirmed(request.project, request.user, name=name, settled=settled)


@router.get("/settings", auth=REQUESTERS, response=SettingsOut)
def get_settings(request: ProjectRequest) -> Any:
    return FusionSettings.of(request.project)


@router.patch("/settings", auth=REQUESTERS, response=SettingsOut)
def change_settings(request: ProjectRequest, body: SettingsIn) -> Any:
    """The name, languages, currency and how to fuse. Every consensus is then computed again."""
    project = request.project
    save_settings(
        validated(partial(ProjectForm, instance=project), body),
        validated(partial(FusionSettingsForm, instance=FusionSettings.of(project)), body),
    )
    return FusionSettings.of(project)


@router.get("/settings/work", auth=REQUESTERS, response=WorkSettingsOut)
def get_work_settings(request: ProjectRequest) -> Any:
    return WorkSettings.of(request.project)


@router.patch("/settings/work", auth=REQUESTERS, response=WorkSettingsOut)
def change_work_settings(request: ProjectRequest, body: WorkSettingsIn) -> Any:
    """The glossary, the tags, the entry test and the budget cap."""
    return validated(partial(WorkSettingsForm, request.project), body).save()


@router.get("/members", auth=REQUESTERS, response=Page[MemberOut])
def list_members(request: ProjectRequest, paging: Query[Paging]) -> Any:
    return page(request, paging, request.project.memberships.select_related("user").order_by("pk"))


@router.delete("/members/{int:member_id}", auth=REQUESTERS, response={204: None})
def remove_member(request: ProjectRequest, member_id: int) -> None:
    membership.remove(get_object_or_404(request.project.memberships, pk=member_id), request.user)


@router.get("/invitations", auth=REQUESTERS, response=Page[InvitationOut])
def list_invitations(request: ProjectRequest, paging: Query[Paging]) -> Any:
    invitations = membership.open_invitations().filter(project=request.project)
    return page(request, paging, invitations.order_by("pk"))


@router.post("/invitations", auth=REQUESTERS, response={201: InvitationOut})
def invite(request: ProjectRequest, body: NewInvitation) -> Any:
    """A transcriber's link serves any number of people. The others work once."""
    role = validated(InvitationForm, body).cleaned_data["role"]
    return Status(201, membership.invite(request.project, role, request.user))


@router.delete("/invitations/{int:invitation_id}", auth=REQUESTERS, response={204: None})
def revoke_invitation(request: ProjectRequest, invitation_id: int) -> None:
    invitation = get_object_or_404(request.project.invitations, pk=invitation_id)
    membership.revoke(invitation, request.user)


@router.get("/audit", auth=REQUESTERS, response=Page[AuditOut])
def list_audit_trail(request: ProjectRequest, paging: Query[Paging]) -> Any:
    return page(request, paging, request.project.audit_entries.order_by("pk"))


@router.get("/jobs", auth=READERS, response=Page[JobOut])
def list_jobs(request: ProjectRequest, query: Query[JobFilter]) -> Any:
    """With `unfinished`, an empty list means that scoring and fusion have caught up."""
    jobs = request.project.jobs.filter(parent=None).defer("arguments", "result").order_by("pk")
    return page(request, query, jobs.filter(status__in=UNFINISHED) if query.unfinished else jobs)


@router.get("/jobs/{int:job_id}", auth=READERS, response=JobOut)
def get_job(request: ProjectRequest, job_id: int) -> Any:
    return get_object_or_404(request.project.jobs, pk=job_id)


@router.post("/jobs/{int:job_id}/retry", auth=READERS, response={202: JobOut})
def retry_job(request: ProjectRequest, job_id: int) -> Any:
    """Go on with a job that failed or was cancelled."""
    job = get_object_or_404(request.project.jobs, pk=job_id, parent=None)
    lifecycle.retry(job)
    job.refresh_from_db()
    return Status(202, job)
