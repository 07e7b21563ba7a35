import re
from copy import deepcopy

from django.test import Client

from crowdscribe.apps.accounts.membership import invite
from crowdscribe.apps.accounts.models import Submission, User
from testkit.site import in_threads

PEOPLE = "/projects/talks/people/"


def form_on(client, path, **fields):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(path).text)[1]
    return {"csrfmiddlewaretoken": token, **fields}


def same_browser(client):
    twin = Client(enforce_csrf_checks=True)
    twin.cookies = deepcopy(client.cookies)
    return twin


def test_clicks_that_arrive_together_make_one_thing(transactional_db, project, requester):
    form = form_on(requester, PEOPLE, role="researcher")
    clicks = [same_browser(requester) for _ in range(4)]
    replies = in_threads(lambda click: click.post(PEOPLE, form), clicks)
    assert [(reply.status_code, reply["Location"]) for reply in replies] == [(302, PEOPLE)] * 4
    assert project.invitations.count() == 1


def test_a_new_page_or_other_values_make_another(project, requester):
    form = form_on(requester, PEOPLE, role="researcher")
    for sent in (form, form, form | {"role": "requester"}, form):
        requester.post(PEOPLE, sent)
    assert project.invitations.count() == 3
    requester.post(PEOPLE, form_on(requester, PEOPLE, role="researcher"))
    assert project.invitations.count() == 4


def test_the_second_click_shows_the_tokens_secret_which_is_not_stored(owner, requester):
    form = form_on(requester, "/tokens/", name="script")
    first, second = (
        re.search(r'value="(crowdscribe_.+?)"', requester.post("/tokens/", form).text)[1]
        for _ in range(2)
    )
    assert first == second and owner.tokens.count() == 1
    assert first not in Submission.objects.get().reply
    assert first not in Client().post("/tokens/", form).text


def test_a_browser_that_dropped_the_first_reply_is_signed_in_by_the_second(project):
    link, browser = invite(project, "researcher", None).get_absolute_url(), Client()
    password = "correct horse battery"
    form = form_on(browser, link, username="ana", password1=password, password2=password)
    same_browser(browser).post(link, form)
    browser.post(link, form)
    assert browser.get("/").context["user"] == User.objects.get(username="ana")


def test_a_refused_form_is_judged_again(owner, requester):
    taken = owner.tokens.create(name="script")
    form = form_on(requester, "/tokens/", name="script")
    assert 'refusal" role="alert">You already have' in requester.post("/tokens/", form).text
    taken.delete()
    assert "Your new token" in requester.post("/tokens/", form).text
