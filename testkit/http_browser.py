"""Just enough of a browser to use the site over HTTP, at little cost to the machine."""

import re
from contextlib import suppress
from dataclasses import dataclass
from html.parser import HTMLParser
from http.client import HTTPConnection, HTTPException
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urljoin

from urllib3 import encode_multipart_formdata

from testkit.services import HOST

PASSWORD = "a long walk by the river"
QUESTIONNAIRE = {"noise": "no", "difficulty": "1", "confidence": "3", "language": "en"}


class SiteDown(Exception):
    """No answer, or one that says to try again."""


class Defaults(HTMLParser):
    """The values that a page's fields open with."""

    def __init__(self, html):
        super().__init__()
        self.values, self.select, self.textarea = [], None, None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        if tag == "input" and "name" in given:
            if given.get("type") not in ("radio", "checkbox") or "checked" in given:
                ticked = "on" if "checked" in given else ""
                self.values.append((given["name"], given.get("value", ticked)))
        elif tag == "option" and "selected" in given:
            self.values.append((self.select, given["value"]))
        elif tag in ("select", "textarea"):
            setattr(self, tag, given.get("name"))

    def handle_data(self, data):
        if self.textarea:
            self.values.append((self.textarea, data))
        self.textarea = None


@dataclass
class Page:
    path: str
    status: int
    content: bytes
    location: str | None

    @property
    def text(self):
        return self.content.decode()

    def find(self, pattern):
        found = re.search(pattern, self.text)
        assert found, f"{self.path} ({self.status}) lacks {pattern}: {self.text[-2000:]}"
        return found[found.lastindex or 0]


class Browser:
    def __init__(self, port, cookies=()):
        self.connection = HTTPConnection(HOST, port, timeout=60)
        self.cookies = dict(cookies)

    def request(self, method, path, body=None, headers=()):
        headers = dict(headers) | {
            "Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items()),
            "X-CSRFToken": self.cookies.get("csrftoken", ""),
        }
        try:
            self.connection.request(method, path, body, headers)
            response = self.connection.getresponse()
            content = response.read()
        except (OSError, HTTPException) as error:
            self.connection.close()
            raise SiteDown(f"{method} {path}: {error!r}") from error
        if response.status >= 500:
            raise SiteDown(f"{method} {path}: {response.status}")
        for header in response.headers.get_all("Set-Cookie", []):
            self.cookies |= {
                name: crumb.coded_value for name, crumb in SimpleCookie(header).items()
            }
        location = response.headers["Location"]
        return Page(path, response.status, content, location and urljoin(path, location))

    def follow(self, page):
        return self.get(page.location) if page.location else page

    def get(self, path):
        return self.follow(self.request("GET", path))

    def post(self, path, values=()):
        """It does not follow the redirect, which is the site's acknowledgement."""
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.request("POST", path, urlencode(values).encode(), kind)

    def fill(self, path, **values):
        """Open a form, change these fields, and send it."""
        defaults = Defaults(self.get(path).text).values
        kept = [(name, value) for name, value in defaults if name not in values]
        page = self.post(path, kept + list(values.items()))
        assert not (errors := re.findall(r"errorlist.*|notice error.*", page.text)), errors
        return self.follow(page)

    def upload(self, path, field, file, **values):
        body, kind = encode_multipart_formdata({field: (file.name, file.read_bytes()), **values})
        return self.follow(self.request("POST", path, body, {"Content-Type": kind}))

    def sign_up(self, link, name):
        return self.fill(link, username=name, password1=PASSWORD, password2=PASSWORD)

    def answers(self, path):
        with suppress(SiteDown):
            return self.request("GET", path).status == 200


def assignment_in(page):
    """The assignment that a redirect leads to, if it leads to one."""
    found = re.search(r"/work/(\d+)/$", page.location or "")
    return found and int(found[1])
