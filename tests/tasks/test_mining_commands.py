"""`islands mine` and `islands subgroups`, and their run folders."""

import polars as pl
import pytest
from typer.testing import CliRunner

from fuzzycore import InputError
from islands.cli import app
from islands.service.job import make_job


def islands(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def table(planted, tmp_path):
    planted.select("heat", "speed", "line", "noise 0", "fault").write_csv(tmp_path / "parts.csv")
    return tmp_path / "parts.csv"


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        (["mine", "--partitions", "learned"], 'task = "associations"\npartitions = "learned"'),
        (["subgroups", "--target", "fault"], 'task = "subgroups"\ntarget = "fault"'),
    ],
)
def test_a_resumed_job_file_equals_the_command(table, tmp_path, flags, options):
    printed = islands(*flags, table, "--epochs", 3, "--out", tmp_path / "whole")
    (tmp_path / "job.toml").write_text(f'table = "parts.csv"\nepochs = 1\n{options}')
    islands("run", tmp_path / "job.toml", "--out", tmp_path / "parts")
    islands("resume", tmp_path / "parts", "--epochs", 3)
    assert (tmp_path / "parts/front.csv").read_text() == (tmp_path / "whole/front.csv").read_text()
    assert islands("show", tmp_path / "parts") == printed and "THEN fault is yes" in printed
    assert (tmp_path / "whole/partitions.csv").exists() == (flags[0] == "mine")


def test_nothing_found_is_a_normal_result(planted, tmp_path):
    planted.select("noise 0", "noise 1", "line").write_csv(tmp_path / "noise.csv")
    assert "Nothing found" in islands("mine", tmp_path / "noise.csv", "--out", tmp_path / "run")
    assert (tmp_path / "run/front.csv").read_text().startswith("model,rule,")
    assert pl.read_csv(tmp_path / "run/front.csv").is_empty()
    assert "Nothing found" in islands("show", tmp_path / "run")
    islands("report", tmp_path / "run")
    assert "found no result" in (tmp_path / "run/report.html").read_text("utf-8")


def test_both_forms_of_baskets_give_the_same_rules(baskets, tmp_path):
    lines = (
        "; ".join(f"{item}:{count}".removesuffix(":1") for item, count in each.items()) for each in baskets
    )
    (tmp_path / "lines.txt").write_text("\n\n".join(lines).replace("beer", "Beer", 5))
    rows = [(f"r{at}", *bought) for at, each in enumerate(baskets) for bought in each.items()]
    pl.DataFrame(rows, ["receipt", "item", "n"], orient="row").write_csv(tmp_path / "rows.csv")
    first = islands("mine", tmp_path / "lines.txt", "--baskets", "--out", tmp_path / "a")
    roles = "--basket", "receipt", "--item", "item", "--quantity", "n"
    assert first == islands("mine", tmp_path / "rows.csv", *roles, "--out", tmp_path / "b")
    assert "IF beer is about 5 or more" in first


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        ("a,b\n" + "1,x\n5,x\n2,x\n" * 9, ["mine"], "only one usable column, 'a'"),
        (
            "a,b\n" + "1,x\n5,x\n2,x\n" * 9,
            ["subgroups", "--target", "a"],
            "no usable column besides the target",
        ),
        ("a,b\n" + "1,x\n5,x\n2,x\n" * 9, ["subgroups", "--target", "b"], "'b' has one value only"),
        (
            "size,kind\n1,x\n5,y\n2,x\n",
            ["subgroups", "--target", "knd"],
            "no column 'knd'. Did you mean 'kind'",
        ),
        ("", ["mine", "--baskets"], "empty, so there are no baskets"),
        ("\n , \n", ["mine", "--baskets"], "empty, so there are no baskets"),
        ("receipt,item\n1,milk\n", ["mine", "--baskets"], "Name --basket and --item"),
        ("receipt,item\n", ["mine", "--basket", "receipt", "--item", "item"], "no rows"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(tmp_path, content, flags, cause):
    (tmp_path / "input.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        islands(*flags, tmp_path / "input.csv", "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"task": "associations", "target": "y", "folds": 3}, "does not take target, folds"),
        ({"task": "subgroups", "baskets": True}, "does not take baskets"),
        (
            {"target": "y", "significance": 0.1},
            "set the task to associations or subgroups",
        ),
    ],
)
def test_options_of_other_tasks_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        make_job(options)


@pytest.mark.services
def test_the_page_lists_filters_and_explains_the_findings(planted, visit, tmp_path):
    planted.select("speed", "line", "fault", pl.col("heat").alias("<i>heat")).write_csv(
        tmp_path / "parts.csv"
    )
    islands("subgroups", tmp_path / "parts.csv", "--target", "fault", "--out", tmp_path / "run")
    islands("report", tmp_path / "run")
    rules, page = pl.read_csv(tmp_path / "run/front.csv")["rule"], visit(tmp_path / "run/report.html")
    assert [
        text.strip() for text in page.locator("#rules .rule td.words").all_text_contents()
    ] == rules.to_list()
    page.fill("#filter", "line is b or f")
    page.click("#rules .rule:visible")
    assert "line is b or f" in page.text_content("tr:has(+ #finding)")
    assert not page.locator("i").count()
