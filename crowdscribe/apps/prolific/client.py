"""Prolific's API. Each failure says whether Prolific may have acted on the request."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from typing import Any, TypeVar
from urllib.parse import quote

import httpx2
from django.conf import settings
from pydantic import AliasChoices, BaseModel, Field, ValidationError, model_validator

from crowdscribe.errors import InputError

PAGE_SIZE = 200
MOST_BONUSES = 200  # in one request, as Prolific recommends
AT_WORK = ("ACTIVE", "RESERVED")
AWAITING_REVIEW, TIMED_OUT = "AWAITING REVIEW", "TIMED-OUT"
_USUAL_WAIT, _LONGEST_WAIT = 30, 3600

Reply = TypeVar("Reply", bound=BaseModel)


class ProlificError(InputError):
    seconds_to_wait = _USUAL_WAIT


class Refused(ProlificError):
    """Prolific said no, and did nothing."""


class Later(ProlificError):
    """It did nothing, and the same request may succeed later."""


class Lost(ProlificError):
    """There is no telling whether it acted."""


class _Object(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: object) -> object:
        """Prolific writes null for what a study lacks, such as its bonuses before the first."""
        if isinstance(given, dict):
            return {name: value for name, value in given.items() if value is not None}
        return given


class RemoteStudy(_Object):
    id: str = Field(pattern=r"^[\w-]{1,100}$")
    status: str = Field("", max_length=30)
    internal_name: str | None = None


class Submission(_Object):
    id: str
    status: str
    participant: str = Field("", validation_alias=AliasChoices("participant_id", "participant"))
    study_id: str = ""
    parent_study_id: str | None = None  # Quotas split a study into several.


class _Amount(_Object):
    amount: float = Field(default=0, ge=0, lt=1e12)
    currency: str = Field(default="", max_length=3)

    @property
    def cents(self) -> int:
        return round(self.amount)


class Charges(_Object):
    rewards: _Amount = _Amount()
    fees: _Amount = _Amount()
    tax: _Amount = _Amount()


class Cost(_Object):
    rewards: Charges = Charges()
    bonuses: Charges = Charges()

    def require_currency(self, currency: str) -> None:
        """Sums are sent as bare numbers, so dollars would be paid as so many pounds."""
        if (own := self.rewards.rewards.currency.upper()) != currency:
            raise Refused(
                f"The study pays in {own or 'a currency that Prolific does not name'}, "
                f"and this project counts in {currency}."
            )


class Bonuses(_Object):
    id: str = Field(pattern=r"^[\w-]{1,100}$")
    amount: float | None = None
    total_amount: float = Field(ge=0, lt=1e12)


class _Count(_Object):
    count: int | None = None


class _Page(_Object):
    results: list[dict[str, Any]]
    meta: _Count = _Count()


@cache
def _http() -> httpx2.Client:
    # On a kept connection that had gone stale, a request never sent would look like a lost one.
    return httpx2.Client(limits=httpx2.Limits(max_keepalive_connections=0))


@dataclass(frozen=True)
class Prolific:
    """Nothing is tried twice here. Sums are in cents or pence."""

    token: str = field(repr=False)
    seconds: float = 15

    def check_token(self) -> None:
        self._send("GET", "users/me/")

    def make_study(self, terms: Mapping[str, Any]) -> RemoteStudy:
        return _read(RemoteStudy, self._send("POST", "studies/", json=terms))

    def find_study(self, internal_name: str) -> RemoteStudy | None:
        studies = self._all(RemoteStudy, "studies/")
        return next((one for one in studies if one.internal_name == internal_name), None)

    def study(self, study: str) -> RemoteStudy:
        return _read(RemoteStudy, self._send("GET", "studies/{}/", study))

    def delete_draft(self, study: str) -> None:
        self._send("DELETE", "studies/{}/", study)

    def transition(self, study: str, action: str) -> RemoteStudy:
        reply = self._send("POST", "studies/{}/transition/", study, json={"action": action})
        return _read(RemoteStudy, reply)

    def cost(self, study: str, *, projected: bool) -> Cost:
        query = {"is_projected": projected}
        return _read(Cost, self._send("GET", "studies/{}/cost/", study, params=query))

    def submissions(self, study: str) -> list[Submission]:
        return list(self._all(Submission, "studies/{}/submissions/", study, ordering="started_at"))

    def submission(self, submission: str) -> Submission:
        return _read(Submission, self._send("GET", "submissions/{}/", submission))

    def approve(self, submission: str) -> None:
        """Prolific ignores a repeat."""
        self._send("POST", "submissions/{}/transition/", submission, json={"action": "APPROVE"})

    def set_up_bonuses(self, study: str, cents: Mapping[str, int]) -> Bonuses:
        """This pays nothing. Alone of all sums, these are sent in dollars or pounds."""
        lines = "\n".join(f"{who},{Decimal(own).scaleb(-2)}" for who, own in cents.items())
        body = {"study_id": study, "csv_bonuses": lines}
        return _read(Bonuses, self._send("POST", "submissions/bonus-payments/", json=body))

    def pay_bonuses(self, bonuses: str) -> None:
        """A repeat pays everyone again."""
        self._send("POST", "bulk-bonus-payments/{}/pay/", bonuses)

    def _all(self, kind: type[Reply], path: str, *ids: str, **query: str) -> Iterator[Reply]:
        """A page may be shorter than was asked, and the schema does not promise a count."""
        seen: set[object] = set()
        offset = 0
        while True:
            paging = query | {"limit": PAGE_SIZE, "offset": offset}
            page = _read(_Page, self._send("GET", path, *ids, params=paging))
            new = [row for row in page.results if row.get("id") not in seen]
            yield from (_read(kind, json.dumps(row)) for row in new)
            seen.update(row.get("id") for row in new)
            offset += len(page.results)
            if not new or (page.meta.count is not None and offset >= page.meta.count):
                return

    def _send(self, method: str, path: str, *ids: str, **content: Any) -> str:
        place = path.format(*(quote(one, safe="") for one in ids))
        try:
            reply = _http().request(
                method,
                f"{settings.PROLIFIC_URL}/api/v1/{place}",
                headers={"Authorization": f"Token {self.token}"},
                timeout=self.seconds,
                **content,
            )
        # With no cause, as that holds the request and so the token.
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout):
            raise Later("Prolific cannot be reached.") from None
        except httpx2.HTTPError:
            raise Lost("Prolific's reply did not arrive.") from None
        if reply.is_success:
            return reply.text
        raise self._failure(reply)

    def _failure(self, reply: httpx2.Response) -> ProlificError:
        if reply.status_code == 429:
            later, asked = Later("Prolific asked us to wait."), reply.headers.get("Retry-After", "")
            if re.fullmatch(r"[0-9]{1,9}", asked):
                later.seconds_to_wait = min(int(asked), _LONGEST_WAIT)
            return later
        if reply.status_code == 401:
            return Refused("Prolific does not accept the token.")
        if not reply.is_client_error or reply.status_code == 408:
            return Lost(f"Prolific answered with error {reply.status_code}.")
        reason = _reason(reply).replace(self.token, "…")
        # A participant's id must not outlast their being anonymised.
        reason = re.sub(r"[0-9a-fA-F]{24}", "…", " ".join(reason.replace("\0", "").split()))
        return Refused(f"Prolific refused: {reason[:300]}")


def _read(kind: type[Reply], text: str) -> Reply:
    try:
        return kind.model_validate_json(text)
    except ValidationError:
        raise Lost("Prolific's reply could not be read.") from None


def _reason(reply: httpx2.Response) -> str:
    """Its errors come bare or under `error`, with a sentence, a list, or lists by field."""
    try:
        body = reply.json()
        return _flattened(body.get("error", body)["detail"])
    except (ValueError, AttributeError, KeyError, TypeError):
        return f"error {reply.status_code}."


def _flattened(detail: object) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{name}: {_flattened(own)}" for name, own in detail.items())
    return " ".join(map(_flattened, detail)) if isinstance(detail, list) else str(detail)
