"""The report in Chromium."""

import shutil
from datetime import datetime

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import sync_playwright
from sample_models import LEARNED, WRITTEN, rows_for

from fuzzycore.decision.front import Front
from islands.service.runs.folder import RunFolder

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def browser():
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

    def go(path):
        opened.append(path.as_uri())
        page.goto(path.as_uri())
        return page

    yield go
    page.close()
    assert troubles == []


def test_clicking_a_model_shows_it_with_names_as_text(model, make_run, report, visit):
    page = visit(report(make_run(model)))
    assert page.locator("#rules tbody tr").count() == model.n_rules
    assert page.locator("#terms h3").all_text_contents() == [variable.name for variable in model.variables]
    assert page.locator("#confusion" if model.classes else "#errors svg").first.is_visible()
    assert page.locator("img").count() == 0
    if model.rules:
        assert str(model.rules[1].conditions[1]) in page.locator("#rules").text_content()
        page.click("circle[data-result='1']")
        assert page.locator("#rules tbody tr").count() == 3
    page.click("tr[data-result='0']")
    assert "no rules" in page.text_content("#default")
    assert "nsga2" in page.text_content("#islands") and page.locator("#progress polyline").count() == 1


def test_the_pages_inference_is_the_models(model, rows, make_run, report, visit):
    page = visit(report(make_run(model)))
    known = {variable.column: variable.categories for variable in model.variables if not variable.is_calendar}
    # The controls offer each category in one spelling only, and times to the millisecond.
    columns = {
        name: [
            cell if cell in categories else None if at % 2 else "other" for at, cell in enumerate(rows[name])
        ]
        for name, categories in known.items()
        if categories
    }
    rows = rows.with_columns(pl.Series(name, cells) for name, cells in columns.items()).fill_nan(None)
    typed = rows.with_columns(pl.col("when").dt.to_string("%Y-%m-%dT%H:%M:%S%.3f"))
    scores = page.evaluate(
        "rows => rows.map(row => infer(view.models.at(-1).formula, new Map(row)).scores)",
        [[list(pair) for pair in row.items()] for row in typed.iter_rows(named=True)],
    )
    np.testing.assert_allclose(scores, model.infer(rows).scores.T, atol=1e-11)


@pytest.mark.parametrize("kind", ["regressor", "classifier"])
def test_changing_a_value_moves_the_prediction(kind, request, make_run, report, visit):
    model = request.getfixturevalue(kind)
    page, (size, colour, grade, when) = visit(report(make_run(model))), model.columns
    before = page.text_content("#answer")
    page.fill("#field-0", "50")
    page.select_option("#field-1", label="Grün")
    page.select_option("#field-2", label="(missing)")
    page.fill("#field-3", "2024-02-25T05:30")
    row = {size: [50.0], colour: ["Grün"], grade: [None], when: [datetime(2024, 2, 25, 5, 30)]}
    answer, expected = page.text_content("#answer"), model.predict(row)[0]
    assert answer != before and "outside the range" in answer
    assert page.text_content("#prediction") == f"=y is {expected if model.classes else f'{expected:.6g}'}"
    if model.classes:
        assert all(f"{share:.1%}" in answer for share in model.predict_proba(row)[0])


def test_many_objectives_get_parallel_axes(regressor, make_run, report, visit):
    page = visit(report(make_run(regressor, [f"objective {at}" for at in range(14)])))
    assert page.locator("#front line.axis").count() == 18
    page.dispatch_event("polyline[data-result='1']", "click")
    assert page.locator("#rules tbody tr").count() == 3


@pytest.mark.parametrize("count", [0, 3])
def test_results_that_are_not_models_show_their_rows(count, regressor, make_run, report, visit, tmp_path):
    source, folder = RunFolder(str(make_run(regressor))), RunFolder(str(tmp_path / "mined"))
    rows = tuple({"rule": f"<i>rule {at}</i>", "support": at / 4, "lift": 3 - at} for at in range(count))
    folder.write_job(source.job(), {})
    metrics = source.metrics() | {"objectives": ["support", "lift"]}
    folder.write_results(Front(rows, rows, 0, ("rule", "support", "lift")), metrics)
    page = visit(report(tmp_path / "mined"))
    assert page.locator("circle.mark").count() == count
    assert ("<i>rule 2</i>" if count else "found no result") in page.text_content("main")


@pytest.mark.parametrize("make", [*LEARNED[2:], *WRITTEN])
def test_the_page_runs_every_kind(make, report, visit, tmp_path):
    model = make()
    model.save(tmp_path / "model.json")
    page, rows = visit(report(tmp_path / "model.json")), rows_for(model, 10)
    scores = page.evaluate(
        "rows => rows.map(row => infer(view.models[0].formula, new Map(row)).scores)",
        [list(map(list, zip(model.columns, row, strict=True))) for row in rows.tolist()],
    )
    np.testing.assert_allclose(scores, model.infer(rows).scores.T, atol=1e-9)
    assert all(f"{target} is " in page.text_content("#prediction") for target in model.targets)
