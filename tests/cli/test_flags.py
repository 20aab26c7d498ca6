"""Every flag that fills in no job changes what its command does. A new one needs a case."""

from collections import defaultdict
from dataclasses import replace
from unittest.mock import MagicMock

import pytest
from sample_models import vote
from small_jobs import write_files

from fuzzycore import InputError
from islands.cli import COMMANDS
from islands.cli.flags import command_of

READING = {
    "--encoding": "utf-16",
    "--separator": ";",
    "--decimal": ",",
    "--date-order": "dmy",
    "--header-row": "2",
    "--sheet": "second",
    "--gaps": "-1",
}
RUNNING = {"--overwrite": "", "--resume": "", "--metrics-port": "9", "--metrics-host": "::1 --metrics-port 9"}
BUDGET = {"--evaluations": "99", "--epochs": "9", "--time": "9s", "--workers": "9"}
URL = "--address http://127.0.0.1:1"
# For each command, a plain use and a value for each of its flags.
SHOWN = {
    "show run": {"--model": "0"},
    "predict run days.csv": {"--reasons": "2", "--model": "0", "--keep": "visit", "--interval": "0.8"},
    "explain run days.csv --row 1": {"--model": "0", "--row": "2", "--format": "json"},
    "export run --format sql": {
        "--model": "0",
        "--format": "python",
        "--out": "model.sql",
        "--table": "visits",
        "--keep": "visit",
        "--name": "stay --format c",
        "--dialect": "mysql",
        "--interval": "0.8",
    },
    "evaluate run days.csv": {"--model": "0", "--format": "json", "--by": "ward", "--target": "age"}
    | {"--weights": "weight", "--reference": "half-days.csv"},
    "report run": {"--out": "page.html", "--table": "half-days.csv"},
    "check run": {
        "--model": "0",
        "--prior": "prior.rules",
        "--table": "half-days.csv",
        "--level": "0.95",
        "--format": "json",
        "--strict": "--prior prior.rules",
    },
    "check partition.rules": {"--min-similarity": "0.45", "--max-similarity": "0.01"},
    "pick run": {"--model": "0", "--limit": "conditions=1", "--reference": "conditions=0"}
    | {"--priority": "conditions=100", "--knee": ""},
}
# The tests of studies use these.
FOR_A_STUDY = {"compare study": {"--measure": "rules", "--out": "sizes"}}
OF_TWO_CLASSES = {
    "predict two.json rows.csv": {"--threshold": "0.01"},
    "evaluate two.json rows.csv": {"--threshold": "0.01", "--cost": "keep=5"},
    "export two.json --format scorecard": {"--threshold": "0.01", "--base-score": "1", "--base-odds": "2"}
    | {"--points-to-double": "3"},
}
# The examples of docs/outcomes.md use these.
OF_SURVIVAL = {"predict run": {"--times": "9"}, "export run": {"--times": "9"}}
OF_A_CONTROLLER = {"evaluate run": {"--model": "0", "--format": "json"}}
PASSED_ON = {
    "run job.toml --out run": RUNNING | BUDGET | {"--out": "other", "--seed": "9", "--address": "head:1"},
    "resume run": BUDGET
    | {"--table": "moved.csv", "--model": "moved.json", "--address": "head:1"}
    | dict(list(RUNNING.items())[2:]),
    f"submit job.toml {URL}": BUDGET
    | {"--seed": "9", "--out": "s3://runs/a", "--name": "a", "--with": "job.toml"}
    | dict.fromkeys(["--overwrite", "--resume", "--follow"], ""),
    f"jobs {URL}": {},
    f"runs {URL}": {},
    f"status a {URL}": {},
    f"logs a {URL}": {"--follow": ""},
    f"stop a {URL}": {},
    f"fetch a {URL}": {"--out": "b", "--overwrite": ""},
}


def flags_of(line):
    flags = {each.opts[0] for each in command_of(COMMANDS[line.split()[0]]).params}
    return {flag for flag in flags if flag.startswith("--")}


def uses(line, flag, value):
    """The command without the flag and with it. Any other flag after the value stands in both."""
    words = value.split()
    beside = words[next((at for at, word in enumerate(words) if word.startswith("--")), len(words)) :]
    return [*line.split(), *beside], [*line.split(), flag, *words]


def test_every_flag_has_a_case():
    cases = defaultdict(set)
    for group in (SHOWN, PASSED_ON, FOR_A_STUDY, OF_TWO_CLASSES, OF_SURVIVAL, OF_A_CONTROLLER):
        for line, values in group.items():
            cases[line.split()[0]] |= {*values, *["--address"] * (URL in line)}
    assert cases.keys() == COMMANDS.keys() - {"fit", "tune", "mine", "subgroups", "control"}
    for name, flags in cases.items():
        assert flags_of(name) - READING.keys() == flags


def test_flags_change_what_is_said_of_two_classes(islands, tmp_path):
    replace(vote(), classes=("keep", "scrap"), default=(0.0, 0.1)).save(tmp_path / "two.json")
    (tmp_path / "rows.csv").write_text("x,z,fate\n1,1,keep\n9,3,keep\n")
    for line, values in OF_TWO_CLASSES.items():
        for flag, value in values.items():
            without, given = (islands(*words).out for words in uses(line, flag, value))
            assert without and given and without != given, (line, flag)


def test_flags_change_what_is_said_of_a_controller(command, motor_run):
    for line, values in OF_A_CONTROLLER.items():
        usual = command(words := line.split()[0], motor_run)
        for flag, value in values.items():
            assert command(words, motor_run, flag, value) != usual, (line, flag)


def test_flags_change_what_is_shown(islands, tmp_path):
    write_files(tmp_path)
    (tmp_path / "partition.rules").write_text(
        "input x from 0 to 1: low, high\noutput y\nIF x is low THEN y is 1\n"
    )
    (tmp_path / "prior.rules").write_text("IF age is high THEN days is low\n")
    quick = ("--epochs", 1, "--islands", 1, "--max-rules", 8, "--workers", 1)
    islands("fit", "days.csv", "--target", "days", "--out", "run", *quick)
    page = tmp_path / "run/report.html"

    def seen(words):
        result = islands(*words)
        assert not result.refusal, (words, result.refusal)
        return result.code, result.out, words[0] == "report" and page.read_text()

    for line, values in SHOWN.items():
        for flag, value in values.items():
            without, given = map(seen, uses(line, flag, value))
            assert without != given, (line, flag)
    assert "Name one with --table" in islands("check", "run", "--sheet", "second").refusal


@pytest.mark.parametrize(
    "line", ["predict novice.json t", "explain novice.json t", "check novice.json --table t"]
)
def test_the_flags_for_reading_reach_the_reader(line, islands, tmp_path, monkeypatch):
    write_files(tmp_path)
    reader = MagicMock(side_effect=InputError("far enough"))
    monkeypatch.setattr("islands.cli.streams.read_batches", reader)
    islands(*line.split(), *(word for pair in READING.items() for word in pair))
    *others, gaps = reader.call_args.args[1].model_dump().values()
    assert [*map(str, others), *gaps] == list(READING.values())


@pytest.mark.parametrize("line", PASSED_ON)
def test_flags_reach_the_run_or_the_cluster(line, islands, tmp_path, monkeypatch):
    (tmp_path / "job.toml").write_text('problem = "pygmo:zdt"')

    def calls(words):
        called = MagicMock(
            **{f"{name}.side_effect": InputError("far enough") for name in ("run_job", "resume_run")}
        )
        called.cluster.return_value.submit.return_value = "a"
        called.cluster.return_value.status.return_value.seconds = 1
        monkeypatch.setattr(
            "islands.service.console.display.search_and_print", lambda search, out: search(None)
        )
        monkeypatch.setattr("islands.service.runs.running.run_job", called.run_job)
        monkeypatch.setattr("islands.service.runs.running.resume_run", called.resume_run)
        monkeypatch.setattr("islands.service.cluster.client.Cluster", called.cluster)
        islands(*words)
        return [repr(call) for call in called.mock_calls if "__" not in call[0]]

    for flag, value in (
        PASSED_ON[line] | ({"--address": "http://127.0.0.1:2"} if URL in line else {})
    ).items():
        without, given = map(calls, uses(line, flag, value))
        assert without and given and without != given, flag
