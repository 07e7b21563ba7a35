import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db import connection
from django.test import Client, RequestFactory
from django.utils import timezone

from crowdscribe.apps.accounts.models import Allowance, User
from crowdscribe.apps.accounts.signing_in import reset_link
from crowdscribe.apps.accounts.throttle import Rate, Throttled, address_of

PASSWORD, NEW = "a long walk by the river", "another day at the sea"


@pytest.fixture
def ana(db):
    return User.objects.create_user("ana", "ana@example.org", PASSWORD)


def sign_in(password, name="ana", address="192.0.2.1", path="/sign-in/"):
    return Client(REMOTE_ADDR=address).post(path, {"username": name, "password": password})


def set_password(link):
    client = Client()
    form = client.get(link, follow=True).request["PATH_INFO"]
    client.post(form, {"new_password1": NEW, "new_password2": NEW})
    return client


@pytest.mark.parametrize("path", ["/sign-in/", "/admin/login/"])
def test_ten_wrong_guesses_close_the_account_to_that_address_for_a_while(ana, path):
    spellings = ["ana", " ana", "ａｎａ", "ana ", "aｎa"] * 2
    assert {sign_in("wrong", name, path=path).status_code for name in spellings} == {200}
    refused = sign_in(PASSWORD, path=path)
    assert refused.status_code == 429
    assert 890 <= int(refused["Retry-After"]) <= 900
    assert sign_in(PASSWORD, address="192.0.2.2").status_code == 302
    Allowance.objects.update(ends_at=timezone.now() - timedelta(seconds=1))
    assert sign_in(PASSWORD).status_code == 302


def test_right_passwords_use_up_nothing(ana):
    assert {sign_in(PASSWORD).status_code for _ in range(12)} == {302}


@pytest.mark.slow
def test_guesses_spread_over_addresses_or_over_accounts_are_limited_too(ana):
    for number in range(100):
        sign_in("wrong", address=f"198.51.100.{number}")
        sign_in("wrong", f"user{number}")
    assert sign_in("wrong", address="203.0.113.1").status_code == 429
    assert sign_in(PASSWORD, address="203.0.113.1").status_code == 429  # It had one try.
    assert sign_in("wrong", "someone").status_code == 429
    assert sign_in(PASSWORD, address="203.0.113.2").status_code == 302  # The owner's new phone.


@pytest.mark.slow
def test_a_stranger_at_the_same_address_cannot_keep_a_known_browser_out(ana):
    def attempt(password, name="ana"):
        fields = {"username": name, "password": password}
        return browser.post("/sign-in/", fields, REMOTE_ADDR="192.0.2.1").status_code

    browser = Client()
    attempt(PASSWORD)
    browser.post("/sign-out/")
    for number in range(100):
        sign_in("wrong", "ana" if number < 10 else f"user{number}", address="192.0.2.1")
    assert attempt("wrong", "another") == 429
    assert [attempt("a slip"), attempt(PASSWORD)] == [200, 302]
    assert [attempt("wrong") for _ in range(11)] == [200] * 10 + [429]


def test_an_ipv6_subscriber_is_one_address():
    def seen(address):
        return address_of(RequestFactory().get("/", REMOTE_ADDR=address))

    assert seen("2001:db8::1") == seen("2001:db8::2") != seen("2001:db8:0:1::1")
    assert seen("::ffff:192.0.2.1") == "192.0.2.1"


def test_uses_at_the_same_moment_never_pass_the_rate(transactional_db):
    rate = Rate("test", times=7, seconds=60)

    def allowed(_):
        try:
            rate.spend("someone")
        except Throttled:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(allowed, range(40))) == 7


def test_a_mailed_link_sets_the_password_once_and_ends_other_sessions(
    ana, client, as_user, settings, mailoutbox
):
    settings.SENDS_MAIL, settings.PUBLIC_URL = True, "https://scribe.example.org"
    elsewhere = as_user(ana)
    known = client.post("/password/forgot/", {"email": "ANA@example.org"})
    unknown = client.post("/password/forgot/", {"email": "nobody@example.org"})
    assert "on its way" in known.text and "on its way" in unknown.text
    [mail] = mailoutbox
    link = re.search(r"https://scribe.example.org(\S+)", mail.body)[1]
    assert set_password(link).get("/").status_code == 200
    assert sign_in(NEW).status_code == 302
    assert elsewhere.get("/").status_code == 302
    assert "no longer works" in client.get(link, follow=True).text


def test_a_mailbox_cannot_be_flooded(ana, client, settings, mailoutbox):
    settings.SENDS_MAIL = True
    pages = [client.post("/password/forgot/", {"email": ana.email}) for _ in range(4)]
    assert [page.status_code for page in pages] == [200, 200, 200, 429]
    assert len(mailoutbox) == 3


def test_with_no_mail_server_an_administrator_makes_the_link(ana, client, as_user, mailoutbox):
    assert "sends no mail" in client.post("/password/forgot/", {"email": ana.email}).text
    admin = as_user(User.objects.create_superuser("admin"))
    action = {"action": "make_reset_links", "_selected_action": ana.pk}
    page = admin.post("/admin/accounts/user/", action, follow=True)
    set_password(re.search(r"/password/reset/[\w/-]+", page.text)[0])
    assert sign_in(NEW).status_code == 302
    assert mailoutbox == []


def test_a_link_for_one_user_does_not_open_another(ana):
    other = User.objects.create_user("other", password=PASSWORD)
    forged = reset_link(other).rsplit("/", 2)[0] + "/" + reset_link(ana).split("/")[-2] + "/"
    set_password(forged)
    assert sign_in(NEW, "other").status_code == 200


def test_changing_the_email_address_takes_the_password(ana, as_user):
    client = as_user(ana)
    client.post("/email/", {"email": "thief@example.org", "current_password": "wrong"})
    assert User.objects.get().email == "ana@example.org"
    client.post("/email/", {"email": "new@example.org", "current_password": PASSWORD})
    assert User.objects.get().email == "new@example.org"


@pytest.mark.parametrize(
    "end",
    [
        lambda: Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1)),
        lambda: Session.objects.all().delete(),
        lambda: User.objects.update(is_active=False),
    ],
    ids=["expired", "signed out", "deactivated"],
)
def test_a_session_ends_at_once(requester, end):
    assert requester.get("/projects/talks/").status_code == 200
    end()
    assert requester.get("/projects/talks/").status_code == 302
