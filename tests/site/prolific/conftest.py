import pytest

from crowdscribe.apps.prolific.connection import connect
from testkit.prolific_stand_in import TOKEN, StandIn
from testkit.site import launched, text_clips
from tests.site.prolific.steps import look, ordered


@pytest.fixture
def prolific(settings):
    with StandIn() as stand_in:
        settings.PROLIFIC_URL, settings.PUBLIC_URL = stand_in.url, "http://testserver"
        yield stand_in


@pytest.fixture
def batch(project, prolific):
    connect(project, TOKEN, "", None)
    return launched(project, text_clips(project, 6), each=30)


@pytest.fixture
def draft(batch):
    return look(ordered(batch))


@pytest.fixture
def study(draft, requester):
    requester.post(draft.get_absolute_url(), {"agreed": draft.price_cents})
    return look(draft)
