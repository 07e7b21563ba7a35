from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.http import HttpRequest

from crowdscribe.accounts.models import Allowance, AuditEntry, Invitation, Membership, Project, User

admin.site.site_header = admin.site.site_title = "crowdscribe administration"
admin.site.register(User, UserAdmin)
admin.site.register(Project, list_display=["name", "slug", "owner"], search_fields=["name"])
admin.site.register(Membership, list_display=["user", "project", "role"], raw_id_fields=["user"])
admin.site.register(Invitation, list_display=["project", "role", "expires_at"])
admin.site.register(Allowance, list_display=["key", "used", "ends_at"])


@admin.register(AuditEntry)
class AuditEntryAdmin(admin.ModelAdmin[AuditEntry]):
    list_display = ["at", "project", "actor", "action", "detail"]
    readonly_fields = list_display

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
