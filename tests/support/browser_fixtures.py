"""Chromium, which reaches nothing but the files that a test opens."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium")
    assert program, "These tests need chromium on the PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
        )


@pytest.fixture
def visit(browser):
    """Open a file. The test fails if the page errs, raises a dialog or asks for anything else."""
    page, troubles, opened = browser.new_page(), [], []
    for event in ("pageerror", "console", "dialog"):
        page.on(
            event,
            lambda trouble: troubles.append(trouble.message if hasattr(trouble, "message") else trouble.text),
        )
    page.on("request", lambda request: request.url in opened or troubles.append(request.url))

    def go(path, fragment=""):
        opened.append(path.as_uri())
        page.goto(path.as_uri() + fragment)
        return page

    yield go
    page.close()
    assert troubles == []
