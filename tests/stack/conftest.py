import pytest

from testkit.services import S3, PostgreSQL, Redis, postgresql_program


@pytest.fixture(scope="session")
def postgresql(program):
    program(postgresql_program("initdb"))
    with PostgreSQL() as server:
        yield server


@pytest.fixture(scope="session")
def redis(program):
    program("redis-server")
    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def s3():
    with S3() as server:
        yield server
