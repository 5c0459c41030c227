import re
from contextlib import closing

import pytest

from ingest_pipeline.web import api, ledger_pages, review_pages
from ingest_pipeline_tests.builders import JUNE, csv_export
from ingest_pipeline_tests.web.importing import BEARER, TOKEN, WEBHOOK_TOKEN, Api


@pytest.fixture
def visitor(books):
    with closing(Api(books, headers={})) as client:
        yield client


@pytest.fixture
def signed_in(visitor):
    visitor.post("/sign-in", data={"token": TOKEN})
    return visitor


def test_only_health_is_open(visitor):
    routes = [route for module in (api, ledger_pages, review_pages) for route in module.router.routes]
    requests = [(method, re.sub("{.*?}", "1", route.path)) for route in routes for method in route.methods]
    others = ("/openapi.json", "/static/a.css", "/health/", "/health/%2e%2e/statements", "/sign-in", "/none")
    requests += [("GET", path) for path in others]
    assert len(requests) > 20
    for given in ("", "Bearer ", "Bearer wrong", f"Basic {TOKEN}", f"Bearer {WEBHOOK_TOKEN}", b"Bearer \xe9"):
        for method, path in requests:
            assert visitor.request(method, path, headers={"Authorization": given}).status_code == 401, path
    assert visitor.get("/health").json() == {"status": "ok"}


def test_the_webhook_takes_only_its_own_token(signed_in):
    for headers in (BEARER, {"Sec-Fetch-Site": "same-origin"}):
        assert signed_in.post("/webhook", headers=headers).status_code == 401


def test_signing_in_sets_a_cookie_that_is_not_the_token(visitor):
    assert "set-cookie" not in visitor.get("/sign-in?token=wrong").headers
    assert "<form" in visitor.get("/", headers={"Accept": "text/html"}).text
    cookie = visitor.get(f"/sign-in?token={TOKEN}").headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and TOKEN not in cookie
    assert visitor.get("/statements").status_code == 200
    [name] = visitor.cookies
    visitor.cookies.clear()
    assert visitor.get("/statements", headers={"Cookie": f"{name}=wrong"}).status_code == 401


def test_a_cookie_changes_nothing_from_another_site(signed_in):
    def status(headers):
        return signed_in.post("/statements", files={"file": b"text"}, headers=headers).status_code

    origins = (
        "null",
        "http://other.example",
        "http://testserver:81",
        "http://testserver.example",
        "http://[",
    )
    foreign = [
        {},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Origin": "http://testserver"},
        {"Referer": "http://other.example/testserver"},
        *({"Origin": origin} for origin in origins),
    ]
    assert [status(headers) for headers in foreign] == [403] * len(foreign)
    assert signed_in.get("/statements").json() == []
    own = [
        {"Sec-Fetch-Site": "same-origin"},
        {"Origin": "http://testserver"},
        {"Referer": "http://testserver/a"},
    ]
    assert [status(headers) for headers in own] == [202] * 3


@pytest.mark.parametrize("name", ["page.html", "picture.svg"])
def test_an_original_is_only_ever_a_download(visitor, books, name):
    visitor.headers.update(BEARER)
    content = b"<html><svg><script>alert(1)</script></svg></html>"
    visitor.read(content, name=name)
    answer = visitor.get(f"/documents/{books.documents()[0].sha256}")
    assert (answer.content, answer.headers["content-type"]) == (content, "application/octet-stream")
    assert answer.headers["content-disposition"].startswith("attachment")
    assert answer.headers["x-content-type-options"] == "nosniff"
    assert "sandbox" in answer.headers["content-security-policy"]


def test_a_name_or_a_description_stays_text_on_a_page(visitor):
    visitor.headers.update(BEARER)
    markup = "<img src=x onerror=alert(1)>"
    session_id = visitor.read(csv_export([JUNE[0]._replace(description=markup)]), name=f"{markup}.csv")
    for path in ("/", f"/imports/{session_id}"):
        answer = visitor.get(path)
        assert "&lt;img" in answer.text and markup not in answer.text
        assert "frame-ancestors 'none'" in answer.headers["content-security-policy"]
