"""Schemathesis makes valid and invalid requests from the schema, and checks each answer by it."""

import pytest
import schemathesis
from django.core import signals
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.api.rows import one_of_everything

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]


@pytest.fixture
def application():
    """Like Django's own test client, it must leave the test's transaction open."""
    ends = (signals.request_started, signals.request_finished)
    for signal in ends:
        signal.disconnect(close_old_connections)
    yield WSGIHandler()
    for signal in ends:
        signal.connect(close_old_connections)


@pytest.mark.one_database
def test_every_answer_is_as_the_schema_says(project, api, application, subtests):
    ids = one_of_everything(project)
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", application)
    schema.validate()
    for result in schema.get_all_operations():
        operation = result.ok()
        cases = [operation.as_strategy(mode) for mode in schemathesis.GenerationMode]
        takes_input = bool(operation.body or operation.query)

        @settings(
            max_examples=5 if takes_input else 1,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.one_of(cases if takes_input else cases[:1]))
        def call(case):
            # Made-up ids would only ever reach a 404.
            case.path_parameters = {name: ids[name] for name in case.path_parameters or {}}
            with transaction.atomic():
                case.call_and_validate(
                    headers={"Authorization": f"Bearer {api.token}"}, checks=CHECKS
                )
                transaction.set_rollback(True)

        with subtests.test(operation.label):
            call()
