from django.contrib import admin
from django.contrib.auth.admin import UserAdmin

from crowdscribe.accounts.models import Invitation, Membership, Project, User

admin.site.site_header = admin.site.site_title = "crowdscribe administration"
admin.site.register(User, UserAdmin)
admin.site.register(Project, list_display=["name", "slug", "owner"], search_fields=["name"])
admin.site.register(Membership, list_display=["user", "project", "role"], raw_id_fields=["user"])
admin.site.register(Invitation, list_display=["project", "role", "expires_at"])
