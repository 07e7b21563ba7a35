from django.contrib import admin
from django.http import HttpRequest

from crowdscribe.apps.api.models import Token


@admin.register(Token)
class TokenAdmin(admin.ModelAdmin[Token]):
    """An administrator can revoke a token, but cannot make one act as someone else."""

    list_display = ["name", "user", "created_at", "used_at"]
    readonly_fields = ["user", "used_at"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
