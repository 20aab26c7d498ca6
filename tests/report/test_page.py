"""The report in Chromium."""

from datetime import datetime

import numpy as np
import polars as pl
import pytest
from model_fixtures import MODELS
from sample_models import LEARNED, WRITTEN, rows_for, winner

from fuzzycore.decision.front import Front
from fuzzycore.explain.reasons import column_reasons
from islands.service.runs.folder import RunFolder

pytestmark = pytest.mark.services


def test_clicking_a_model_shows_it_with_names_as_text(model, make_run, report, visit):
    page = visit(report(make_run(model)))
    assert page.locator("#rules .rule").count() == model.n_rules
    assert page.locator("#terms h3").all_text_contents() == [variable.name for variable in model.variables]
    assert page.locator("#confusion" if model.classes else "#errors svg").first.is_visible()
    assert page.locator("img").count() == 0
    if model.rules:
        assert str(model.rules[1].conditions[1]) in page.locator("#rules").text_content()
        page.click("circle[data-result='1']")
        assert page.locator("#rules .rule").count() == 3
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


@pytest.mark.parametrize("count", [0, 1, 3])
def test_results_that_are_not_models_show_their_rows(count, regressor, make_run, report, visit, tmp_path):
    source, folder = RunFolder(str(make_run(regressor))), RunFolder(str(tmp_path / "mined"))
    rows = tuple({"rule": f"<i>rule {at}</i>", "support": at / 4, "lift": 3 - at} for at in range(count))
    folder.write_job(source.job(), {})
    metrics = source.metrics() | {"objectives": ["support", "lift"]}
    folder.write_results(Front(rows, rows, 0, ("rule", "support", "lift")), metrics)
    page = visit(report(tmp_path / "mined"))
    assert page.locator("circle.mark").count() == count
    assert ("<i>rule 0</i>" if count else "found no result") in page.text_content("main")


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


def scored(page):
    return page.text_content("#answer"), [each.input_value() for each in page.locator("#fields [id]").all()]


def test_going_back_shows_the_decision_for_the_entries_that_are_shown(
    regressor, make_run, report, visit, tmp_path
):
    page = visit(report(make_run(regressor)))
    first = scored(page)
    page.select_option("#chosen", "1")
    page.fill("#field-0", "6.5")
    page.select_option("#field-1", label="Grün")
    left = scored(page)
    (tmp_path / "other.html").write_text("<p>Another page</p>")
    visit(tmp_path / "other.html").go_back()
    assert scored(page) == left != first and "6.5" in left[1]
    assert page.input_value("#chosen") == "1" and page.locator("#rules tbody tr").count() == 3


def test_a_field_that_is_no_number_stops_the_prediction_and_an_empty_one_gets_a_note(
    regressor, make_run, report, visit
):
    page = visit(report(make_run(regressor)))
    for text in ("4-8", "1,5", "1e999"):
        page.fill("#field-0", "")
        page.locator("#field-0").press_sequentially(text)
        assert page.text_content("#prediction") == "No prediction"
        assert f'"{text}" is not a number' in page.text_content("#answer [role=alert]")
    page.fill("#field-0", "")
    assert "is taken as a missing value, which counts as 1" in page.text_content("#answer")
    page.locator("#field-3").press("Backspace")
    assert "is not a whole date" in page.text_content("#answer")


@pytest.mark.parametrize("kind", ["regressor", "classifier", "numbered classes", "winner"])
def test_the_pages_reasons_and_decision_are_the_models(kind, report, visit, tmp_path):
    model = MODELS.get(kind) or winner()
    model = model.with_threshold(0.01) if len(model.classes) == 2 else model
    model.save(tmp_path / "model.json")
    page = visit(report(tmp_path / "model.json"))
    cells = [4.0, "red", "high", datetime(2024, 2, 25, 5, 30)] if kind in MODELS else [6.0, 2.5]
    for at, cell in enumerate(cells):
        field = page.locator(f"#field-{at}")
        field.select_option(label=cell) if isinstance(cell, str) else field.fill(
            str(cell).replace(" ", "T")[:16]
        )
    row = {column: [cell] for column, cell in zip(model.columns, cells, strict=True)}
    columns, expected = column_reasons(model, model.values(row))
    found = page.evaluate("Object.fromEntries(reasons(view.models[0], entries))")
    np.testing.assert_allclose([found[column] for column in columns], expected[0], atol=1e-12)
    assert page.locator("#reasons tbody tr").count() >= 2
    if model.classes:
        assert page.text_content("#prediction") == f"{model.target} is {model.predict(row)[0]}"
    if model.threshold:
        assert model.predict(row)[0] != model.with_threshold(None).predict(row)[0]


def test_the_front_takes_the_keyboard_and_a_model_has_a_link(regressor, make_run, report, visit):
    page = visit(path := report(make_run(regressor)))
    page.focus("circle[data-result='0']")
    page.keyboard.press("Tab")
    before = page.locator("#front").bounding_box()["y"]
    page.keyboard.press("Enter")
    assert page.locator("#rules tbody tr").count() == 3 and page.url.endswith("#model=1")
    assert page.locator("#front").bounding_box()["y"] == pytest.approx(before, abs=2)
    page.focus("tr[data-result='1']")
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Space")
    page.click("nav a[href='#rules-section']")
    assert page.get_attribute("#link", "href") == "#model=0" and page.url.endswith("#model=0")
    visit(path, "#model=1").reload()
    assert page.locator("#rules tbody tr").count() == 3


def test_many_classes_have_headings_and_a_filter(classifier, make_run, report, visit):
    page = visit(report(make_run(classifier)))
    assert page.locator("#rules h3").all_text_contents() == [
        f"=y is {label}: {count} rules" for label, count in zip(classifier.classes, (4, 3, 3), strict=True)
    ]
    page.select_option("#class-filter", index=2)
    assert page.locator("#rules .rule > td:first-child").all_text_contents() == ["2", "5", "8"]
    page.fill("#filter", "weekday")
    assert page.locator("#rules .rule").count() == 1
    before = page.inner_html("#effects")
    page.select_option("#effect-class", index=1)
    assert page.inner_html("#effects") != before and classifier.classes[1] in page.text_content(
        "#effects-lead"
    )
