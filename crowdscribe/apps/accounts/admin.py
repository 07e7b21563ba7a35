from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.db.models import QuerySet
from django.http import HttpRequest

from crowdscribe.apps.accounts.models import (
    Allowance,
    AuditEntry,
    Invitation,
    Membership,
    Project,
    User,
)
from crowdscribe.apps.accounts.signing_in import reset_link
from crowdscribe.apps.common.pages import site_address

admin.site.site_header = admin.site.site_title = "crowdscribe administration"
admin.site.register(Membership, list_display=["user", "project", "role"], raw_id_fields=["user"])
admin.site.register(Invitation, list_display=["project", "role", "expires_at"])
admin.site.register(Allowance, list_display=["key", "used", "ends_at"])


@admin.register(Project)
class ProjectAdmin(admin.ModelAdmin[Project]):
    list_display = ["name", "slug", "owner"]
    search_fields = ["name"]

    def has_delete_permission(self, request: HttpRequest, obj: Project | None = None) -> bool:
        return False  # Its own page for that removes its files too.


@admin.register(AuditEntry)
class AuditEntryAdmin(admin.ModelAdmin[AuditEntry]):
    list_display = ["at", "project", "actor", "action", "detail"]
    readonly_fields = ["at", "project", "actor", "action", "detail"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: AuditEntry | None = None) -> bool:
        return False


@admin.register(User)
class AccountAdmin(UserAdmin):  # type: ignore[type-arg]
    actions = ["make_reset_links"]

    @admin.action(description="Make a link that sets a new password", permissions=["change"])
    def make_reset_links(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            link = site_address(request) + reset_link(user)
            self.message_user(request, f"For {user}, once, within 24 hours: {link}")
