from django.contrib import admin

from crowdscribe.apps.jobs.admin import ReadOnlyAdmin
from crowdscribe.apps.review.models import (
    Anonymised,
    Appeal,
    BonusPayment,
    Entry,
    Payout,
    PayoutLine,
)

admin.site.register(Entry, ReadOnlyAdmin, list_display=["transcriber", "kind", "amount", "payout"])
admin.site.register(Payout, ReadOnlyAdmin, list_display=["project", "form", "created_at"])
admin.site.register(PayoutLine, ReadOnlyAdmin, list_display=["payout", "transcriber", "amount"])
admin.site.register(Appeal, ReadOnlyAdmin, list_display=["assignment", "text", "settled_at"])
admin.site.register(Anonymised, ReadOnlyAdmin, list_display=["transcriber"])
admin.site.register(BonusPayment, ReadOnlyAdmin, list_display=["payout", "state", "total_cents"])
