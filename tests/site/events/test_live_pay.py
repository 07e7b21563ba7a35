"""The time for which a room pays its typists."""

from crowdscribe.apps.events.live.typists import Roster
from crowdscribe.apps.events.models import Task

ANN = 1


def stay(roster, start, end):
    for now in range(start + 1, end + 1):
        totals = roster.count_time([ANN], now, 1)
    return totals[ANN]


def test_a_mender_with_nothing_to_mend_is_paid_while_they_attend():
    roster = Roster([], {}, 0)
    roster.task, roster[ANN].name = Task.MEND, "Ann"
    assert roster.time_left(ANN, 0) == 0
    for at in range(0, 3600, 240):
        roster[ANN].touched = at
        paid = stay(roster, at, at + 240)
    assert paid == 3600
    assert roster.report([ANN], 3600)[0]["state"] == "reading"
    assert stay(roster, 3600, 7200) == 3660
    assert roster.report([ANN], 7200)[0]["state"] == "idle"


def test_in_turns_only_typing_is_paid():
    roster = Roster([], {}, 0)
    roster[ANN].touched = 0
    assert stay(roster, 0, 100) == 0
    roster[ANN].note(100, "word")
    assert stay(roster, 100, 200) == 45


def test_typing_while_the_server_was_away_is_paid_once():
    stream = {"typist": ANN, "stream": "page", "n": 0, "words": 1, "at": 95}
    roster = Roster([stream], {ANN: 100}, counted_until=100)
    roster.arrive(ANN, 300)
    for at in (98, 120, 140, 290, 300):  # with a rest, of which 45 seconds count
        roster[ANN].note(at, "word")
    assert roster[ANN].seconds == 100 + 40 + 45 + 10
    stay(roster, 300, 310)
    roster[ANN].note(310, "word")
    assert roster[ANN].seconds == 205
