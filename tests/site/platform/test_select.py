import pytest
from django import forms
from django.forms.renderers import DjangoTemplates
from django.test.html import parse_html

CHOICES = [("", "All"), (1234, "<b>&"), ('a "group"', [('"><i>', "x"), ("y", "y")])]


@pytest.mark.parametrize(
    ("kind", "value"),
    [(forms.Select, None), (forms.Select, 1234), (forms.SelectMultiple, [1234, "y"])],
)
def test_the_sites_select_is_the_same_html_as_djangos(kind, value):
    widget = kind({"id": "one", "required": True}, CHOICES)
    ours, theirs = (widget.render("name", value, renderer=one) for one in (None, DjangoTemplates()))
    assert ours != theirs  # in its white space, or it was not ours
    assert parse_html(ours) == parse_html(theirs)
