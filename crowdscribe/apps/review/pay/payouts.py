"""Files that tell the requester whom to pay. No work is in two of them."""

import io
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from django.db import transaction
from django.db.models import Count, F, Max, Q, QuerySet, Sum
from django.http import Http404, StreamingHttpResponse
from django.template.defaultfilters import pluralize

from crowdscribe.apps.accounts import audit
from crowdscribe.apps.accounts.currencies import format_money, smallest_sum
from crowdscribe.apps.accounts.models import Project, User
from crowdscribe.apps.common.pages import download
from crowdscribe.apps.hits.models import Marketplace, Transcriber, Visit
from crowdscribe.apps.hits.recruiting.prolific import HOURLY_FLOORS, is_prolific_id
from crowdscribe.apps.review.models import (
    MILLS_PER_CENT,
    BonusPayment,
    Entry,
    Payout,
    PayoutLine,
    amount_of,
)
from crowdscribe.errors import InputError
from crowdscribe.formats.tables.writer import spreadsheet_lines
from crowdscribe.formats.writers.passage import identifier

# Stands for the study of visits whose address did not name one.
_OF_LINK = "link."

Study = tuple[str, int | None]  # its name, and a link by which its people came
NO_STUDY: Study = ("", None)


def _from_prolific(project: Project) -> QuerySet[Transcriber]:
    return project.transcribers.filter(marketplace=Marketplace.PROLIFIC).exclude(external_id="")


def unknown_to_prolific(project: Project) -> list[Transcriber]:
    """Those whose id cannot be Prolific's. One such id would have it refuse a whole file."""
    return [one for one in _from_prolific(project) if not is_prolific_id(one.external_id)]


@transaction.atomic
def make_payout(project: Project, form: Payout.Form, by: User | None) -> Payout:
    """List what is owed, in whole cents. A fraction of a cent waits for the next payout."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)  # One at a time.
    entries = project.ledger.filter(transcriber__anonymised=None)
    left_out = unknown_to_prolific(project) if form == Payout.Form.PROLIFIC else []
    if form == Payout.Form.PROLIFIC:
        if project.currency not in HOURLY_FLOORS:
            raise InputError(
                f"Prolific would pay these sums in dollars or pounds, and they are in "
                f"{project.currency}. List everyone as CSV, and convert them."
            )
        entries = entries.filter(transcriber__in=_from_prolific(project))
        entries = entries.exclude(transcriber__in=left_out)
    payout = project.payouts.create(form=form)
    # Marked first and summed after, so that an approval made meanwhile is in neither.
    entries.filter(payout=None).update(payout=payout)
    lines = list(_lines(payout, entries))
    if not lines:
        raise InputError(
            "None of these people is owed a cent that an earlier payout lacks."
            + " Those whose ID is not Prolific's can be listed only as CSV." * bool(left_out)
        )
    PayoutLine.objects.bulk_create(lines)
    total = format_money(sum(line.amount for line in lines), project.currency)
    people = len({line.transcriber_id for line in lines})
    detail = f"{payout}: {total} to {people} {pluralize(people, 'person,people')}"
    audit.record(project, by, "made a payout", detail)
    return payout


def _lines(payout: Payout, entries: QuerySet[Entry]) -> Iterator[PayoutLine]:
    """A line for each person and study. What one leaves of a cent passes to their next."""
    step = int(smallest_sum(payout.project.currency) * 1000)
    earlier = entries.exclude(payout=None).exclude(payout=payout).values_list("transcriber")
    carried = Counter(dict(earlier.annotate(Sum("mills"))))
    listed = PayoutLine.objects.filter(payout__project=payout.project).values_list("transcriber")
    carried.subtract({pk: cents * MILLS_PER_CENT for pk, cents in listed.annotate(Sum("cents"))})
    for pk, by_study in _new_earnings(payout).items():
        mills = carried[pk]
        for (study, link), more in by_study.items():
            steps, mills = divmod(mills + more, step)
            if steps:
                cents = steps * step // MILLS_PER_CENT
                yield PayoutLine(
                    payout=payout, transcriber_id=pk, cents=cents, study=study, link_id=link
                )


def _new_earnings(payout: Payout) -> dict[int, Counter[Study]]:
    studies: dict[int | None, Study] = {}
    latest: dict[int, Study] = {}
    if payout.form == Payout.Form.PROLIFIC:
        # A bonus goes to the last study in which they earned: anyone can start a visit in their id.
        visits = Visit.objects.filter(link__project=payout.project).annotate(paid=Max("ledger"))
        rows = visits.order_by(F("paid").asc(nulls_first=True), "pk")
        link_of: dict[str, int] = {}
        for pk, person, study, link in rows.values_list("pk", "transcriber", "study_id", "link"):
            name = study or f"{_OF_LINK}{link}"
            studies[pk] = latest[person] = name, link_of.setdefault(name, link)
    found: dict[int, Counter[Study]] = defaultdict(Counter)
    sums = payout.entries.values_list("transcriber", "visit").annotate(Sum("mills"))
    for person, visit, mills in sums.order_by("transcriber", F("visit").asc(nulls_last=True)):
        found[person][studies.get(visit) or latest.get(person, NO_STUDY)] += mills
    return found


@dataclass(frozen=True)
class PayoutFile:
    study: str
    link: str | None  # its name
    people: int
    cents: int
    by_hand: int  # people in no payment through Prolific
    paid: int  # people whom Prolific has paid

    @property
    def amount(self) -> Decimal:
        return amount_of(self.cents * MILLS_PER_CENT)

    @property
    def prolific_study(self) -> str:
        return "" if self.study.startswith(_OF_LINK) else self.study


def files_of(payout: Payout) -> list[PayoutFile]:
    """Prolific refuses a file with anyone who was not in the study, so each study has its own."""
    sums = payout.lines.values_list("study").annotate(Max("link__name"), Count("pk"), Sum("cents"))
    sums = sums.annotate(
        by_hand=Count("pk", filter=Q(payment=None)),
        paid=Count("pk", filter=Q(payment__state=BonusPayment.State.PAID)),
    )
    return [PayoutFile(*row) for row in sums.order_by("study")]


def payout_file(payout: Payout, study: str | None = None) -> Iterator[str]:
    """Without those who are being paid through Prolific, so that nobody is paid both ways."""
    lines = payout.lines.filter(Q() if study is None else Q(study=study), payment=None)
    lines = lines.select_related("transcriber").order_by("transcriber__name")
    if payout.form == Payout.Form.PROLIFIC:  # Someone anonymised since has no id left.
        named = lines.exclude(transcriber__external_id="")
        return (f"{line.transcriber.external_id},{line.amount}\n" for line in named)
    rows = (
        [
            who.name,
            who.marketplace,
            who.external_id,
            line.amount,
            payout.pk,
            payout.project.currency,
        ]
        for line in lines
        for who in [line.transcriber]
    )
    header = ["worker", "marketplace", "id", "amount", "payout", "currency"]
    return spreadsheet_lines(header, rows, "excel")


def payout_download(payout: Payout, study: str | None, by: User) -> StreamingHttpResponse:
    """One study's file. With no study named, the only file, or else a ZIP of them all."""
    project = payout.project
    stem = f"{project.slug}-payout-{payout.pk}-{project.currency}"
    files = [file for file in files_of(payout) if study in (None, file.study)]
    if not files:
        raise Http404
    names = {f"{stem}{f'-{identifier(f.study)}' * bool(f.study)}.csv": f.study for f in files}
    payout.lines.filter(study__in=names.values(), payment=None).update(downloaded=True)
    audit.record(project, by, "downloaded a payout", str(payout))
    if len(files) == 1:
        return download(payout_file(payout, files[0].study), next(iter(names)))
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, own in names.items():
            archive.writestr(name, "".join(payout_file(payout, own)))
    return download([content.getvalue()], f"{stem}.zip")
