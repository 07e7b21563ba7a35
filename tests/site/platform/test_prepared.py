from django.db.models import F
from django.forms import model_to_dict
from django.utils import timezone

from crowdscribe.apps.common.prepared import Argument, Prepared, PreparedObjects, PreparedUpdate
from crowdscribe.apps.hits.models import Assignment
from testkit.site import answer, launched, text_clips, transcriber

RELATED = ["batch__project", "clip__recording", "visit__link"]


def test_prepared_objects_are_those_that_the_orm_gives(project, django_assert_num_queries):
    def contents(turn):
        rows = [turn, turn.batch, turn.batch.project, turn.clip]
        return [*map(model_to_dict, rows), turn.clip.recording, turn.visit]

    launched(project, text_clips(project, 1))
    turns = [answer(transcriber(project, name)) for name in ("ana", "ben")]
    by_id = PreparedObjects(Assignment.objects.filter(pk=Argument("pk")), *RELATED)
    for turn in turns:
        with django_assert_num_queries(1):
            found = [contents(one) for one in by_id(pk=turn.pk)]
        assert found == [contents(Assignment.objects.get(pk=turn.pk))]
    assert by_id(pk=0) == []


def test_a_prepared_update_stores_each_kind_of_value_and_counts_its_rows(project):
    launched(project, text_clips(project, 1))
    own, other = (answer(transcriber(project, name)) for name in ("ana", "ben"))
    rows = Assignment.objects.filter(pk=Argument("pk"), words=0)
    update = PreparedUpdate(rows, "draft", "decided_at", words=F("words") + 2)
    values = {"draft": {"text": "it's 100%"}, "decided_at": timezone.now()}
    assert [update(pk=own.pk, **values) for _ in range(2)] == [1, 0]
    assert Assignment.objects.values(*values).get(words=2, **values) == values
    assert Assignment.objects.get(draft__isnull=True) == other


def test_an_argument_stays_text(project):
    odd = "100% 'x' %s"
    project.clips.create(name=odd)
    named = Prepared(project.clips.filter(name=Argument("name")).values_list("name", "withdrawn"))
    assert [tuple(row) for row in named(name=odd)] == [(odd, False)]
    assert named(name="' OR ''='") == []


def test_an_id_too_large_for_the_database_is_not_found(requester):
    assert requester.post(f"/projects/talks/work/{2**70}/draft/").status_code == 404
