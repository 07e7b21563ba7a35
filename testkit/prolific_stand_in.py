"""A stand-in for Prolific's API on loopback, written from its published schema.

Like the real one, it pays again whenever it is asked again. Its fees are made up.
"""

import json
import re
import secrets
import threading
from collections import Counter, defaultdict
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import jsonschema

TOKEN = "stand-in_Token-0123456789-ZYXWVUTSRQ"
LONGEST_PAGE = 7
TRANSITIONS = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("ACTIVE", "STOP"): "COMPLETED",
    ("PAUSED", "START"): "ACTIVE",
    ("PAUSED", "STOP"): "COMPLETED",
}


def _only(required, **optional):
    fields = required | optional
    return {"properties": fields, "required": list(required), "additionalProperties": False}


TEXT, NUMBER, WHOLE = ({"type": kind} for kind in ("string", "number", "integer"))
_ACTIONS = [
    _only({"action": {"enum": ["MANUALLY_REVIEW", "AUTOMATICALLY_APPROVE"]}}),
    _only(
        {
            "action": {"const": "FIXED_SCREEN_OUT_PAYMENT"},
            "fixed_screen_out_reward": WHOLE,
            "slots": WHOLE,
        }
    ),
]
_CODE = {
    "code": TEXT,
    "code_type": {"enum": ["COMPLETED", "SCREENED_OUT", "OTHER"]},
    "actions": {"type": "array", "items": {"oneOf": _ACTIONS}},
}
NEW_STUDY = _only(
    dict.fromkeys(["name", "description", "external_study_url"], TEXT)
    | dict.fromkeys(["total_available_places", "estimated_completion_time", "reward"], NUMBER)
    | {"prolific_id_option": {"enum": ["question", "url_parameters", "not_required"]}},
    internal_name=TEXT,
    project=TEXT,
    peripheral_requirements={"items": {"enum": ["audio", "camera", "download", "microphone"]}},
    completion_codes={"type": "array", "items": _only(_CODE)},
)


class Refusal(Exception):
    pass


def new_id():
    return secrets.token_hex(12)


class StandIn:
    def __init__(self):
        self.currency = "USD"
        self.studies, self.submissions, self.set_up = {}, {}, {}
        self.bonuses = defaultdict(Counter)  # cents, by study and participant
        self.calls = Counter()
        self._faults = defaultdict(list)
        self._lock = threading.Lock()
        self._routes = {
            "GET users/me/": lambda **_: (200, {"id": new_id()}),
            "GET studies/": lambda query, **_: _page(list(self.studies.values()), query),
            "POST studies/": self._make,
            "GET studies/ID/": lambda pk, **_: (200, self.studies[pk]),
            "DELETE studies/ID/": self._delete,
            "POST studies/ID/transition/": self._transition,
            "GET studies/ID/cost/": self._cost,
            "GET studies/ID/submissions/": self._list_submissions,
            "GET submissions/ID/": lambda pk, **_: (200, self.submissions[pk]),
            "POST submissions/ID/transition/": self._approve,
            "POST submissions/bonus-payments/": self._set_up_bonuses,
            "POST bulk-bonus-payments/ID/pay/": self._pay,
        }

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def fail(self, route, *faults):
        """The next calls of a route: a status, "lose request", "lose reply", "502 after acting",
        or a function to call once it has acted, in place of a reply.
        """
        assert route in self._routes
        self._faults[route] += faults

    def take_part(self, study, status="ACTIVE", participant=None):
        """The submission, and the address that its participant is sent to."""
        row = {"id": new_id(), "participant": participant or new_id(), "study_id": study}
        self.submissions[row["id"]] = row = row | {"status": status}
        address = self.studies[study]["external_study_url"]
        fillers = {"PROLIFIC_PID": row["participant"], "STUDY_ID": study, "SESSION_ID": row["id"]}
        return row, re.sub(r"\{\{%(\w+)%\}\}", lambda found: fillers[found[1]], address)

    def reply(self, method, address, authorization, body):
        """None to hang up."""
        parts = urlsplit(address)
        path = parts.path.removeprefix("/api/v1/")
        route = f"{method} {re.sub('[0-9a-f]{24}', 'ID', path)}"
        with self._lock:
            self.calls[route] += 1
            fault = self._faults[route].pop(0) if self._faults[route] else None
            if fault == "lose request":
                return None
            if isinstance(fault, int) or authorization != f"Token {TOKEN}":
                return _error(fault or 401, f"Not for {authorization}")
            try:
                pk = "".join(re.findall("[0-9a-f]{24}", path))
                outcome = self._routes[route](pk=pk, query=dict(parse_qsl(parts.query)), body=body)
            except KeyError:
                return _error(404, "Not found.")
            except (Refusal, jsonschema.ValidationError) as refusal:
                return _error(400, {"request": [refusal.args[0]]})
        if callable(fault):
            fault()
        if fault == "502 after acting":
            return _error(502, "Bad gateway")
        return None if fault else outcome

    def _make(self, body, **_):
        jsonschema.Draft202012Validator(NEW_STUDY).validate(body)
        study = body | {"id": new_id(), "status": "UNPUBLISHED"}
        self.studies[study["id"]] = study
        return 201, study

    def _delete(self, pk, **_):
        if self.studies[pk]["status"] != "UNPUBLISHED":
            raise Refusal("Only a draft can be deleted.")
        del self.studies[pk]
        return 200, {}

    def _transition(self, pk, body, **_):
        study = self.studies[pk]
        if (step := (study["status"], body["action"])) not in TRANSITIONS:
            raise Refusal(f"No such transition: {step}")
        study["status"] = TRANSITIONS[step]
        return 200, study

    def _of(self, study):
        return [row for row in self.submissions.values() if row["study_id"] == study]

    def _cost(self, pk, query, **_):
        study, people = self.studies[pk], sum(row["status"] == "APPROVED" for row in self._of(pk))
        if query["is_projected"] == "true":
            people = study["total_available_places"]
        sums = {"rewards": people * study["reward"], "bonuses": self.bonuses[pk].total()}
        return 200, {
            kind: {
                part: {"amount": float(amount), "currency": self.currency}
                for part, amount in _charges(cents).items()
            }
            if cents
            else None  # as the schema allows
            for kind, cents in sums.items()
        }

    def _list_submissions(self, pk, query, **_):
        rows = [
            {"id": row["id"], "participant_id": row["participant"], "status": row["status"]}
            for row in self._of(self.studies[pk]["id"])
        ]
        return _page(rows, query)

    def _approve(self, pk, body, **_):
        row = self.submissions[pk]
        if body != {"action": "APPROVE"} or row["status"] not in ("AWAITING REVIEW", "APPROVED"):
            raise Refusal("It cannot be approved.")
        row["status"] = "APPROVED"
        return 200, row

    def _set_up_bonuses(self, body, **_):
        lines = [line.split(",") for line in body["csv_bonuses"].splitlines()]
        sums = Counter({who: int(Decimal(amount) * 100) for who, amount in lines})
        if strangers := set(sums) - {row["participant"] for row in self._of(body["study_id"])}:
            raise Refusal(f"Not in the study: {strangers}")
        self.set_up[pk := new_id()] = body["study_id"], sums
        total = sum(_charges(sums.total()).values())
        return 201, {"id": pk, "amount": sums.total(), "total_amount": total}

    def _pay(self, pk, **_):
        study, sums = self.set_up[pk]
        self.bonuses[study] += sums
        return 202, "The bonuses will be paid."


def _charges(cents):
    return {"rewards": cents, "fees": cents // 3, "tax": cents // 15}


def _page(rows, query):
    start, size = int(query.get("offset", 0)), min(int(query.get("limit", 20)), LONGEST_PAGE)
    return 200, {"results": rows[start : start + size], "meta": {"count": len(rows)}}


def _error(status, detail):
    return status, {"error": {"status": status, "error_code": 1, "title": "No", "detail": detail}}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
        token = self.headers["Authorization"]
        if reply := self.server.stand_in.reply(self.command, self.path, token, body):
            content = json.dumps(reply[1]).encode()
            self.send_response(reply[0])
            self.send_header("Content-Length", str(len(content)))
            if reply[0] == 429:
                self.send_header("Retry-After", "90")
            self.end_headers()
            self.wfile.write(content)

    do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass
