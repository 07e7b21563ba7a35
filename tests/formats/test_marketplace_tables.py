"""Results files in each marketplace's layout. Their content is made up."""

import csv
import json

import pytest

from crowdscribe.errors import InputError
from crowdscribe.formats.answer import Answer
from crowdscribe.formats.answer_table import read_answer_table
from crowdscribe.formats.clip_names import same_clips

TURK = {
    "HITId": "H1",
    "Title": "Type, please",
    "AssignmentId": "T1",
    "WorkerId": "W1",
    "AssignmentStatus": "Submitted",
    "SubmitTime": "Wed Nov 22 15:49:05 PST 2023",
    "WorkTimeInSeconds": "36",
    "LifetimeApprovalRate": "98% (49/50)",
}
ONE_CLIP = {"Input.audio_url": "a", "Answer.words": "good day"}


@pytest.fixture
def read(tmp_path):
    def write_and_read(*rows, more_headings=(), columns=None, dialect="excel"):
        with (tmp_path / "results").open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, dialect, quoting=csv.QUOTE_ALL)
            writer.writerows([[*rows[0], *more_headings], *(row.values() for row in rows)])
        return read_answer_table(tmp_path / "results", columns=columns)

    return write_and_read


def typed(table):
    return [(answer.clip, answer.worker, answer.text) for answer in table.answers]


def test_turk_rows_are_shorter_than_the_header_and_bring_their_questionnaire(read):
    form = {
        "Answer.noise": "yes",
        "Answer.difficulty": "2",
        "Answer.confidence": "Totally confident",
    }
    row = TURK | ONE_CLIP | form | {"Answer.language": "Spanish", "Answer.comments": "fun"}
    table = read(row, more_headings=["Approve", "Reject"])
    assert table.origin == "Mechanical Turk"
    assert table.answers == [Answer("a", "W1", "good day", None, True, 2, 3, "Spanish", 36, 0.98)]


def test_many_clips_in_a_row_pair_by_number_and_share_its_time(read):
    inputs = {f"Input.mp3_{n}": f"clip {n}" for n in range(18)}
    texts = {f"Answer.q{n}": f"text {n}" for n in sorted(range(18), key=str)}
    table = read(TURK | inputs | texts | {"Answer.age": "30", "Answer.noise": "no"})
    assert typed(table) == [(f"clip {n}", "W1", f"text {n}") for n in range(18)]
    assert {(answer.work_seconds, answer.noise) for answer in table.answers} == {(2, False)}


def test_the_last_row_may_hold_fewer_clips(read):
    row = {"Input.audio1": "a", "Input.audio2": "", "Answer.t1": "{}", "Answer.t2": "{}"}
    assert read(TURK | row).answers == [Answer("a", "W1", "", work_seconds=36, approval_rate=0.98)]


def test_columns_that_are_numbered_differently_are_not_guessed_at(read):
    row = {"Input.audio1": "a", "Input.audio2": "b", "Answer.t0": "x", "Answer.t1": "y"}
    with pytest.raises(InputError, match="are not numbered alike"):
        read(TURK | row)


@pytest.mark.parametrize("name", ["comment", "language", "Q1Answer", "WritingTexts"])
def test_a_lone_answer_is_the_transcript_whatever_its_name(read, name):
    (answer,) = read(TURK | {"Input.x": "a", f"Answer.{name}": "good day"}).answers
    assert (answer.text, answer.language) == ("good day", None)


def test_of_two_likely_columns_a_person_chooses(read):
    row = TURK | {"Input.audio": "a", "Answer.first": "one", "Answer.second": "two"}
    with pytest.raises(InputError, match=r"'Answer.first' or 'Answer.second'.*--text-column"):
        read(row)
    assert typed(read(row, columns={"text": "answer.second"})) == [("a", "W1", "two")]


def test_a_question_on_another_scale_is_refused_until_it_is_left_out(read):
    row = TURK | ONE_CLIP | {"Answer.difficulty": "5"}
    with pytest.raises(InputError, match="row 2: difficulty '5' is not 1, 2 or 3"):
        read(row)
    assert read(row, columns={"difficulty": ""}).answers[0].difficulty is None


def test_no_history_is_not_a_bad_approval_rate(read):
    rates = {"W1": "0% (0/0)", "W2": "0% (0/3)"}
    rows = [TURK | ONE_CLIP | {"WorkerId": w, "LifetimeApprovalRate": r} for w, r in rates.items()]
    assert [answer.approval_rate for answer in read(*rows).answers] == [None, 0]


def test_rejected_rows_are_set_apart(read):
    decided = [("W1", "Approved", ""), ("W2", "Rejected", ""), ("W3", "Submitted", "Spam")]
    table = read(
        *(
            TURK | ONE_CLIP | {"WorkerId": worker, "AssignmentStatus": status, "Reject": reason}
            for worker, status, reason in decided
        )
    )
    assert typed(table) == [("a", "W1", "good day")]
    assert [answer.worker for answer in table.rejected] == ["W2", "W3"]
    assert table.approved == {("a", "W1")}


def test_a_worker_who_met_a_clip_twice_counts_once(read):
    turns = [("Rejected", "zzz"), ("Approved", "good day"), ("Approved", "good day again")]
    table = read(*(TURK | ONE_CLIP | {"AssignmentStatus": s, "Answer.words": t} for s, t in turns))
    assert (typed(table), table.rejected, table.passed_over) == ([("a", "W1", "good day")], [], 2)


def test_answers_packed_as_json_are_unpacked(read):
    form = [{"noise": {"no": False, "yes": True}, "transcription": 'a "good" day'}]
    (answer,) = read(TURK | {"Input.audio": "a", "Answer.taskAnswers": json.dumps(form)}).answers
    assert (answer.text, answer.noise) == ('a "good" day', True)


def test_a_column_for_each_choice_is_one_question(read):
    choices = {f"Answer.difficulty.{n}": str(n == 2).lower() for n in (1, 2, 3)}
    (answer,) = read(TURK | ONE_CLIP | choices).answers
    assert (answer.text, answer.difficulty) == ("good day", 2)


def test_a_signed_url_names_the_same_clip_in_every_batch(read):
    row = TURK | ONE_CLIP | {"Input.audio_url": "https://example.org/a+b.wav?Signature=1"}
    assert read(row).answers[0].clip == "https://example.org/a+b.wav"


def test_turkle_names_its_users_and_its_visitors(read):
    row = {"HITId": "1", "AssignmentId": "7", "WorkerId": "3", **ONE_CLIP, "Turkle.Username": "ana"}
    table = read(row, row | {"AssignmentId": "8", "WorkerId": "", "Turkle.Username": ""})
    assert (table.origin, [a.worker for a in table.answers]) == ("Turkle", ["ana", "anonymous-8"])


def test_toloka_shares_an_assignments_time_among_its_rows(read):
    row = {
        "INPUT:audio": "a",
        "OUTPUT:result": "good day",
        "GOLDEN:result": "other",
        "HINT:text": "",
        "ASSIGNMENT:assignment_id": "T1",
        "ASSIGNMENT:worker_id": "W1",
        "ASSIGNMENT:status": "APPROVED",
        "ASSIGNMENT:started": "2021-05-01T10:00:00.500",
        "ASSIGNMENT:submitted": "2021-05-01T10:01:00.500",
    }
    expired = {"ASSIGNMENT:assignment_id": "T2", "ASSIGNMENT:status": "EXPIRED", "INPUT:audio": "c"}
    table = read(row, row | {"INPUT:audio": "b"}, row | expired, dialect="excel-tab")
    assert table.origin == "Toloka"
    assert table.answers == [Answer(clip, "W1", "good day", work_seconds=30) for clip in "ab"]
    resaved = row | {"ASSIGNMENT:started": "01/05/2021 10:00"}
    with pytest.raises(InputError, match="row 2: ASSIGNMENT:started '01/05/2021 10:00' is not"):
        read(resaved)
    assert read(resaved, columns={"work_seconds": ""}).answers == [Answer("a", "W1", "good day")]


def test_any_other_table_is_read_once_its_columns_are_named(read):
    row = {"who": "ana", "file1": "a", "file2": "b", "said1": "one", "said2": "two", "text": "x"}
    table = read(row, columns={"clip": "file", "worker": "who", "text": "said"})
    assert typed(table) == [("a", "ana", "one"), ("b", "ana", "two")]
    with pytest.raises(InputError, match="no column is headed 'whom'"):
        read(row, columns={"clip": "file1", "worker": "whom"})


def test_a_url_means_the_clip_of_its_file_name_only_if_nothing_else_could():
    urls = ["http://h/talk%201.mp3", "http://h/x/0.mp3", "http://h/y/0.mp3", "http://h/x/9.mp3"]
    assert same_clips(urls, {"talk 1", "0", "http://h/y/9.mp3"}) == {urls[0]: "talk 1"}
    assert same_clips(["talk 1"], set(urls)) == {"talk 1": urls[0]}
