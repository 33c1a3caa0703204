"""The page, in a real Chromium."""

import shutil
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect, sync_playwright

from tailsieve.knowledge.sources.tables import read_labels

MARKUP = '<img src=x onerror="document.title=1">'
ROWS = [
    *[{"subject": "Zentrix", "relation": "advises", "object": "Ada Quill"}] * 9,
    *[{"subject": MARKUP, "relation": "<b>likes</b>", "object": "=1+1"}] * 5,
    {
        "subject": "Ada Quill",
        "relation": "founded",
        "object": "Zentrix",
        "sentence": "🙂 In May Ada Quill founded Zentrix.",
    },
]


@pytest.fixture
def page():
    chromium = shutil.which("chromium")
    assert chromium, "Install Chromium: apt install chromium"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )
        yield browser.new_page(viewport={"width": 1280, "height": 800})
        browser.close()


def test_a_review_from_the_keyboard(reviewing, page, tmp_path):
    def saved():
        return [
            (each.candidate.subject, each.candidate.object, each.good)
            for each in read_labels(tmp_path / "labels.tsv")
        ]

    asked, faults = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    expect.set_options(timeout=90_000)
    with reviewing(ROWS) as url:
        page.goto(url)
        expect(page.locator("#count")).to_have_text("Seen 9 times")
        page.keyboard.press("w")
        expect(page.locator("#triple")).to_have_text(f"{MARKUP} <b>likes</b> =1+1")
        assert saved() == [("Zentrix", "Ada Quill", False), ("Ada Quill", "Zentrix", True)]
        page.keyboard.press("f")
        expect(page.locator("mark")).to_have_text("Ada Quill founded Zentrix")
        assert saved()[2] == (MARKUP, "=1+1", False) and "\t'=1+1\t" in (tmp_path / "labels.tsv").read_text()
        page.keyboard.press("u")
        expect(page.locator("#count")).to_have_text("Seen 5 times")
        assert len(saved()) == 2
        page.select_option("[name=decision]", "accept")
        expect(page.locator("#count")).to_have_text("Seen once")
        page.keyboard.press("T")
        expect(page.locator("#empty")).to_be_visible()
        expect(page.locator("#rate-accept")).to_contain_text("0% to 79% (95% interval), from 1 draw")
        page.keyboard.press("p")
        expect(page.locator("#changes")).to_contain_text(
            "9 of these verdicts would go from abstain to reject"
        )
        expect(page.locator("#commands")).to_contain_text("--labels labels.tsv --activate")
        page.reload()
        expect(page.locator("#progress")).to_have_text("10 of 15 verdicts settled, 1 fact left.")
    assert page.title() == "Tailsieve review" and faults == [] and "#" not in page.url
    assert all(each.startswith(url.partition("#")[0]) for each in asked)


def test_without_the_token_nothing_is_read_or_answered(reviewing, tmp_path):
    with reviewing(ROWS) as url:
        root, _, token = url.partition("#")
        assert root.startswith("http://127.0.0.1:") and b"Zentrix" not in urlopen(root).read()
        body = b'{"id": 0, "answer": "true"}'
        for action in ("overview", "next", "answer", "undo", "preview"):
            for headers in ({}, {"Authorization": "Bearer wrong", "Cookie": f"token={token}"}):
                with pytest.raises(HTTPError, match="403"):
                    urlopen(Request(f"{root}api/{action}", body, headers))
        assert read_labels(tmp_path / "labels.tsv") == []
        with urlopen(Request(f"{root}api/answer", body, {"Authorization": f"Bearer {token}"})) as answer:
            assert "Access-Control-Allow-Origin" not in answer.headers
        assert len(read_labels(tmp_path / "labels.tsv")) == 1
