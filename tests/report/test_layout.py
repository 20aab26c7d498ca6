"""Each kind of page in Chromium: its order, and how it looks on a phone and on paper."""

import re
from datetime import date
from pathlib import Path

import polars as pl
import pypdfium2
import pytest

from islands.service.runs.folder import RunFolder

pytestmark = pytest.mark.services

KINDS = pytest.mark.parametrize("kind", ["classes", "objectives", "control", "subgroups"])
# Texts that reach past the page's right edge, or past that of a box that hides or scrolls what does not fit.
CUT_OFF = """selector => [...document.querySelectorAll(selector)].filter(node => {
  const box = node.getBoundingClientRect(), frame = (node.closest(".scroll") ?? document.body).getBoundingClientRect();
  return node.checkVisibility() && (box.right > Math.min(frame.right, innerWidth) + 1 || box.left < -1);
}).map(node => node.textContent)"""


@pytest.fixture(scope="module")
def runs(command, planted, motor_run, tmp_path_factory):
    folder, quick = tmp_path_factory.mktemp("runs"), ("--epochs", 1, "--workers", 1)
    # Every row with a heat of over 70 is worn, but the term "high" fades in over many more.
    parts = planted.select("heat", "speed", "age", "line", "fault")
    parts.write_csv(folder / "parts.csv")
    parts.select("heat", "line", worn=pl.col("heat") > 70).write_csv(folder / "wear.csv")
    command(
        "fit", folder / "parts.csv", "--target", "fault", "--folds", 2, "--out", folder / "classes", *quick
    )
    command("subgroups", folder / "wear.csv", "--target", "worn", "--out", folder / "subgroups", *quick)
    return {"classes": folder / "classes", "subgroups": folder / "subgroups", "control": motor_run}


@pytest.fixture(scope="module")
def pages(runs, command):
    return {kind: Path(command("report", run).strip()) for kind, run in runs.items()}


@pytest.fixture
def page_of(pages, classifier, make_run, report, visit):
    def open_page(kind):
        return visit(pages.get(kind) or report(make_run(classifier, [f"objective {at}" for at in range(14)])))

    return open_page


def sheets_of(page):
    """The lines of each printed sheet, without its number."""
    sheets = pypdfium2.PdfDocument(page.pdf(prefer_css_page_size=True))
    texts = (sheet.get_textpage().get_text_bounded().splitlines() for sheet in sheets)
    return [[line for line in lines if not re.fullmatch(r"\d+ of \d+", line)] for lines in texts]


def test_a_models_page_answers_a_boards_questions_in_order(page_of, runs):
    page, front = page_of("classes"), RunFolder(str(runs["classes"])).front()
    assert page.locator("h2:visible").all_text_contents() == [
        *("What is predicted, and how well", "Which columns matter", "How each column acts", "The rules"),
        *(
            "What the words mean",
            "Errors and calibration",
            "Try a row",
            "The other models of the front",
            "The search",
        ),
    ]
    assert page.locator("#origin dd").all_text_contents()[:3] == [
        "classes",
        "parts.csv",
        date.today().isoformat(),
    ]
    rows = {
        row.locator("td").first.inner_text().splitlines()[0]: float(
            row.locator("td").nth(1).inner_text().split()[0]
        )
        for row in page.locator("#held-out tbody tr").all()
    }
    own = front.rows[front.pick]
    assert list(rows) == ["This model", "The consensus", "A linear baseline", "No rules"]
    assert [rows["This model"], rows["The consensus"]] == pytest.approx(
        [own["expected_auc"], own["consensus_auc"]], abs=1e-3
    )
    assert "better than a linear baseline" in page.text_content("#verdict")
    assert page.locator("#columns td.words").all_text_contents() == list(front[front.pick].importances)
    assert page.locator("#effects polygon.band").count() >= 2 and "held out" in page.text_content("#measured")
    assert page.locator("#calibration circle").count() >= 3


@KINDS
def test_a_phone_shows_legible_charts_and_whole_rules(kind, page_of):
    page = page_of(kind)
    page.set_viewport_size({"width": 390, "height": 800})
    sizes = page.evaluate(
        """[...document.querySelectorAll("svg text")].filter(text => text.checkVisibility())
        .map(text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a)"""
    )
    assert sizes and min(sizes) >= 11
    assert page.evaluate(CUT_OFF, "#rules td, #rules b, svg text, #answer td") == []
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@KINDS
def test_paper_shows_every_column_and_strands_no_heading(kind, page_of):
    page = page_of(kind)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 703, "height": 1000})  # A4 within its margins
    assert page.evaluate(CUT_OFF, "td, th, svg text") == []
    printed = set(page.locator("th:visible").all_text_contents())
    assert set(page.locator("#front-table th").all_text_contents()) <= printed
    endings = [
        " ".join(text.split())
        for text in page.locator("h2:visible, h3:visible, .lead:visible").all_inner_texts()
    ]
    # Each shift brings other headings to the foot of a sheet.
    for shift in (0, 250, 500):
        page.evaluate(f"document.querySelector('h1').style.paddingTop = '{shift}px'")
        for lines in sheets_of(page):
            last = " ".join(lines[-1].split())
            assert not any(text == last or (len(last) > 20 and text.endswith(last)) for text in endings), last


def test_a_controllers_page_leads_with_a_verdict_and_has_units_and_a_table_of_rules(page_of, runs, command):
    page, front = page_of("control"), RunFolder(str(runs["control"])).front()
    verdict = page.text_content("#verdict")
    assert (
        verdict.lower().replace(f"controller {front.pick}", "the pick")
        in command("show", runs["control"]).lower()
    )
    assert "Against the baselines" in sheets_of(page)[0]
    text = page.inner_text("main")
    assert all(label in text for label in ("error (rad)", "effort (V)", "speed (rad/s)", "overshoot (%)"))
    assert page.locator("#responses .response").count() >= 4 and page.locator("#surfaces rect").count() > 500
    for number in (0, len(front) - 1):
        page.select_option("#chosen", str(number))
        assert page.locator("#rules b").all_text_contents() == [
            rule.conclusion for rule in front[number].rules
        ]
    assert page.locator("pre").count() == 0


def test_a_subgroups_page_counts_rows_and_claims_no_other_search(page_of, runs):
    page, rows = page_of("subgroups"), RunFolder(str(runs["subgroups"])).front().rows
    at = next(at for at, row in enumerate(rows) if row["holds"] == row["covers"] and row["confidence"] < 1)
    page.click(f"tr[data-result='{at}']")
    text = page.text_content("#finding")
    assert f"covers {rows[at]['covers']:,} rows" in text and f"In {rows[at]['covers']:,} of them" in text
    assert "fuzzy confidence" in text and "often" not in text
    assert "other conclusions" in page.inner_text("#search") and "held out" not in page.text_content(
        "#search"
    )


def test_a_clicked_finding_opens_on_screen(page_of):
    page = page_of("subgroups")
    page.set_viewport_size({"width": 1000, "height": 450})
    for selector in ("tr[data-result] >> nth=-1", "circle[data-result='0']"):
        page.locator(selector).click(force=True)
        box = page.locator("#finding").bounding_box()
        assert 0 <= box["y"] <= 451 - box["height"]
