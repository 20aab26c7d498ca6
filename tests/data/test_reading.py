import bz2
import gzip
import io
import lzma
import zipfile
from datetime import datetime, time

import fsspec
import polars as pl
import pyarrow
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal

from fuzzycore import InputError
from fuzzycore.data.readers import delimited
from fuzzycore.data.readers.tables import ReadOptions, read_table
from fuzzycore.model.variable import Variable

HEADER = "größe,count,city,label\n"
ROWS = '1.5,3,"Köln, West",0\n2.25,,Zürich,1\n-0.5,12,Zürich,0\n7.0,5,,1\n'
CLEAN = pl.DataFrame(
    {
        "größe": [1.5, 2.25, -0.5, 7.0],
        "count": [3, None, 12, 5],
        "city": ["Köln, West", "Zürich", "Zürich", None],
        "label": [0, 1, 0, 1],
    }
)


def separated(text, mark):
    return text.replace(", ", "\0").replace(",", mark).replace("\0", ", ")


SAVED_AS = {
    "clean": lambda text: text,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "windows": lambda text: text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: separated(text, "\t"),
    "bars": lambda text: separated(text, "|"),
    "decimal commas": lambda text: separated(text, ";").replace(".", ","),
    "spaces": lambda text: separated(text, ", ").replace("\n", " \n"),
    "title": lambda text: "Survey of 2024, final\n\n" + text,
    "padded title": lambda text: "Survey,,,\nExported,today,,\n,,,\n" + text,
    "column groups": lambda text: "size,size,place,\n" + text,
    "units": lambda text: text.replace("\n", "\nm,pieces,,\n", 1),
    "empty rows": lambda text: text.replace(",0\n", ",0\n\n") + ",,,\n  \n",
    "blank lines": lambda text: text.replace(",0\n", ",0\n\n"),
    "last separator": lambda text: text.replace("\n", ",\n"),
    "NA": lambda text: text.replace(",,", ",NA,"),
    "question marks": lambda text: text.replace(",,", ", ? ,"),
    "total": lambda text: text + "Total,20,,2\n",
    "footnote": lambda text: text + "\nSource: our own count\n",
    "decomposed accents": lambda text: text.replace("Zü", "Zu\u0308"),
}


@pytest.mark.parametrize("repeats", [1, 100], ids=["small", "large"])
@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_is_the_same_however_it_was_saved(read, monkeypatch, way, repeats):
    monkeypatch.setattr(delimited, "_HEAD_BYTES", 100)
    assert_frame_equal(read(SAVED_AS[way](HEADER + ROWS * repeats)), pl.concat([CLEAN] * repeats))


def test_a_large_file_may_start_with_the_bytes_of_a_compressed_one(read, monkeypatch):
    monkeypatch.setattr(delimited, "_HEAD_BYTES", 100)
    assert read("x^2,y\n" + "1.5,2\n" * 400).to_dict(as_series=False) == {"x^2": [1.5] * 400, "y": [2] * 400}


@pytest.fixture
def large(read, monkeypatch):
    """Read a file whose last lines lie beyond the rows from which types are guessed."""
    monkeypatch.setattr(delimited, "_HEAD_BYTES", 100)
    return lambda last: read(b"a,b,c\n" + b"".join(b"%d,x,2.5\n" % row for row in range(300)) + last)


def test_late_cells_count_as_much_as_early_ones(large, caplog):
    assert large(b"0.5,x,1\n").row(-1) == (0.5, "x", 1.0)
    assert large(b'1,"x,y",\n').row(-1) == (1, "x,y", None)
    assert large(b'1,5" pipe,1\n').row(-1) == (1, '5" pipe', 1.0)
    assert large("1,café crème,1\n".encode("cp1252")).row(-1) == (1, "café crème", 1.0)
    assert large(b"1,NA,NA\n").row(-1) == (1, None, None)
    assert large(b"1,x,oops\n").row(-1) == (1, "x", None)
    assert "'c' holds 'oops' in row 301" in caplog.text


@pytest.mark.parametrize("last", [b"1,x\n", b"1,x,2,3\n", b'1,"x,y"\n', b"1\n1,x,2\n"])
def test_a_late_ragged_row_is_refused(large, last):
    with pytest.raises(InputError, match=r"line 302 has \d cells?, but the header has 3"):
        large(last)


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("table.csv", content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("suffix", "compress"),
    {
        "gz": gzip.compress,
        "bz2": bz2.compress,
        "XZ": lzma.compress,
        "zip": zipped,
        "zst": lambda content: pyarrow.compress(content, "zstd", asbytes=True),
    }.items(),
)
def test_compressed_files(read, suffix, compress):
    packed = compress((HEADER + ROWS).encode())
    assert_frame_equal(read(packed, f"table.csv.{suffix}"), CLEAN)
    with pytest.raises(InputError, match="Cannot read"):
        read(packed[:-20], f"table.csv.{suffix}")


def test_a_path_is_no_pattern_and_may_be_a_url(read, tmp_path):
    (tmp_path / "a1.csv").write_text("x,y\n1,2\n")
    assert_frame_equal(read(HEADER + ROWS, "a[1].csv"), CLEAN)
    fsspec.filesystem("memory").pipe("/tables/a*.csv", (HEADER + ROWS).encode())
    assert_frame_equal(read_table("memory://tables/a*.csv", ReadOptions()).frame, CLEAN)
    for path in (str(tmp_path / "*.csv"), "memory://tables/*.csv"):
        with pytest.raises(InputError, match="There is no file"):
            read_table(path, ReadOptions())
    with pytest.raises(InputError, match="is a folder"):
        read_table(str(tmp_path), ReadOptions())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("\n \n", "it is empty"),
        ("a,b\n", "no rows"),
        ("a,b,a\n1,2,3\n", "columns 1 and 3 are both named 'a'"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "line 3 has 2 cells"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cells"),
        ("a,b\n1,2\n3", "line 3 has 1 cell,"),
        ("a;b\n1.500;x\n950;y\n", "--decimal"),
        ("a,b\n1,2,3\n", "line 2 has 3 cells"),
        ('a,b\n1,x\n2,"y\n3,z\n', "quote that opens in line 3"),
        ("5.1,3.5,rose\n4.9,3.0,iris\n", "--header-row 0"),
        ("a;b\n1,234;x\n5,678;y\n", "--decimal"),
        ("a,b\n01/02/2024,x\n03/04/2024,y\n", "--date-order"),
        (",".join(f"c{at}" for at in range(20_001)), "the limit is 20,000"),
        (b"PAR1 cut short PAR1", "Cannot read"),
        (b"PK\x03\x04 cut short", "not a workbook"),
        (bytes(range(256)) * 9, "encoding"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_gets_one_line(read, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(content)
    assert "\n" not in str(caught.value)


def test_options_settle_what_is_ambiguous(read):
    assert read("a;b\n1,234;x\n", decimal=",")["a"][0] == 1.234
    assert read("a;b\n1,234;x\n", decimal=".")["a"][0] == 1234
    assert read("a,b\n01/02/2024,x\n", date_order="dmy")["a"][0] == datetime(2024, 2, 1)
    assert read("a,b\n01/02/2024,x\n", date_order="mdy")["a"][0] == datetime(2024, 1, 2)
    assert read("5.1,3.5\n4.9,3.0\n", header_row=0).to_dict(as_series=False) == {
        "x0": [5.1, 4.9],
        "x1": [3.5, 3],
    }
    assert read("p,q\na,b\n1,2\n", header_row=2).rows(named=True) == [{"a": 1, "b": 2}]
    assert read("a  b\n1  2\n", separator="space").rows(named=True) == [{"a": 1, "b": 2}]
    assert read("a b\n1 2\n3 4\n").rows() == [(1, 2), (3, 4)]
    assert read("имя,b\nль,1\n".encode("cp1251"), encoding="cp1251").rows(named=True) == [
        {"имя": "ль", "b": 1}
    ]
    assert read("a,b\n-999,x\n2,unknown\n", gaps="-999, unknown").rows() == [(None, "x"), (2, None)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "1.000", "0,25"], [1234.5, 1000, 0.25]),
        (["1\u202f234,5", "\N{MINUS SIGN}3", "(4)"], [1234.5, -3, -4]),
        (["$1,200.50", "-$3", "-"], [1200.5, -3, None]),
        ([f"{share}%" for share in range(12)], list(range(12))),
        (["01", "02", "10"], ["01", "02", "10"]),
        (["1 kg", "2 g", "3 kg"], ["1 kg", "2 g", "3 kg"]),
        (["0", "1", "2"] * 9 + ["3+"] * 2, ["0", "1", "2"] * 9 + ["3+"] * 2),
        (["None", "True", "-"], ["None", "True", "-"]),
        (["yes", "yes", "Yes", "no", "no."], ["yes", "yes", "yes", "no", "no"]),
        (["AA", "Aa", "aa", "aa"], ["AA", "Aa", "aa", "aa"]),
        (["14:30", "2:05 PM", "09:00:01"], [time(14, 30), time(14, 5), time(9, 0, 1)]),
    ],
)
def test_cells(read, cells, expected):
    assert read("a;b\n" + "".join(f"{cell};x\n" for cell in cells))["a"].to_list() == expected


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31 15:04",
        "2024-01-31T15:04:00.000",
        "2024-01-31T15:04:00Z",
        "2024-01-31 17:04:00+02:00",
        "2024-01-31 10:04 -0500",
        "2024/1/31 15:04",
        "31/01/2024 15:04",
        "1/31/24 3:04 PM",
        "31.01.2024 15:04:00",
        "31 Jan 2024 15:04",
        "31-JAN-24 15:04",
        "31JAN2024:15:04:00",
        "January 31, 2024 3:04pm",
    ],
)
def test_spellings_of_a_date_even_in_one_column(read, cell):
    frame = read(f"a;b\n{cell};x\n2023-05-06;y\n")
    assert frame["a"].to_list() == [datetime(2024, 1, 31, 15, 4), datetime(2023, 5, 6)]


@pytest.mark.parametrize("text", ["y\n1,5\n\n2\n3,25\n", "Our series\n\ny\n1.5\n\n2\n3.25\n\n"])
def test_a_single_column(read, text):
    assert read(text).to_dict(as_series=False) == {"y": [1.5, None, 2, 3.25]}


def test_grouped_thousands_beside_decimal_commas_in_a_large_file(read, monkeypatch):
    monkeypatch.setattr(delimited, "_HEAD_BYTES", 100)
    assert read("a;b\n" + "0,5;1.500\n" * 300).row(-1) == (0.5, 1500)
    assert read("a;b\n" + "0,5;7\n" * 300 + "2.000;1.500\n").row(-1) == (2000, 1500)


def test_many_columns_with_one_fault_get_few_lines(read, caplog):
    header = ",".join(f"c{at}" for at in range(10)) + "\n"
    read(header + ("1," * 9 + "1\n") * 5 + header)
    assert len(caplog.records) == 4
    assert "10 columns with unreadable cells" in caplog.messages[-1]


def test_other_columns_settle_dates_and_decimals(read):
    frame = read("a;b;c;d\n01/02/2024;13/02/2024;1.500;0,5\n")
    assert frame.row(0) == (datetime(2024, 2, 1), datetime(2024, 2, 13), 1500, 0.5)


def test_names_come_back_as_typed(read):
    names = ["^a.*$", "*", "年齢 (歳)", 'say "x"', "a,b", "A", "a", "0"]
    header = ",".join('"' + name.replace('"', '""') + '"' for name in names)
    assert read(f"{header}\n1,2,3,x,5,6,7,\n,,,,,,,\n").columns == names
    assert read(",a\n0,x\n1,y\n").columns == ["unnamed 1", "a"]


def test_a_model_decides_the_types_and_keeps_every_row(read):
    variables = [Variable("Zip code", "Zip code", "category", categories=("1",)), Variable("age", "age")]
    frame = read('zip_code,AGE,when,when\n1,07,01/02/2024,"1,234"\n\n,,,\n2,3,x,inf\n', variables=variables)
    assert frame.select("Zip code", "age").rows() == [("1", 7), ("", None), ("2", 3)]
    assert read("age\n1\n\n3\n\n", variables=variables)["age"].to_list() == [1, None, 3]
    assert read("age\nold\n", variables=variables)["age"].to_list() == [None]


def test_parquet_keeps_its_types(tmp_path):
    frame = pl.DataFrame({"a": pl.Series([0.1, 2], dtype=pl.Float32), "b": ["x", "y"]})
    frame.write_parquet(tmp_path / "a[1].parquet")
    assert_frame_equal(read_table(str(tmp_path / "a[1].parquet"), ReadOptions()).frame, frame)


def workbook(**sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 1, 1, row)
    return buffer.getvalue()


def test_workbooks(read):
    table = [["Survey"], [], CLEAN.columns, *CLEAN.rows()]
    assert_frame_equal(read(workbook(notes=[["Hello"]], data=table), "t.xlsx"), CLEAN)
    other = [["a", "b", "c"], [0.123456789012345, datetime(2024, 2, 1), 1.23456789e-12], [2, "NA", "NA"]]
    with pytest.raises(InputError, match=r"'one', 'two'\. Choose one with --sheet"):
        read(workbook(one=table, two=other), "t.xlsx")
    assert read(workbook(one=table, two=other), "t.xlsx", sheet="two").rows() == [
        (0.123456789012345, datetime(2024, 2, 1), 1.23456789e-12),
        (2, None, None),
    ]


def test_arff_and_keel(read):
    arff = """% a comment
@RELATION r
@attribute 'a b' numeric
@attribute kind {1, 2, 'it\\'s, ok'}
@attribute class {0,1}
@data
1.5, 'it\\'s, ok', 1
?,2,0
{2 1}
"""
    frame = read(arff, "t.arff")
    assert frame.rows() == [(1.5, "it's, ok", 1), (None, "2", 0), (0, "1", 1)]
    assert frame.dtypes == [pl.Float64, pl.Categorical, pl.Int64]
    assert frame.columns == ["a b", "kind", "class"]
    keel = "@relation r\n@attribute c{p,q}\n@attribute x real[0.0, 2]\n"
    keel += "@inputs x\n@outputs c\n@data\np, 1.5\nq, <null>\n"
    assert read(keel, "t.dat").rows(named=True) == [{"c": "p", "x": 1.5}, {"c": "q", "x": None}]
    with pytest.raises(InputError, match="line 9 has 1 cells"):
        read(keel + "p\n", "t.dat")


def test_arff_dates_comments_and_weights(read):
    head = """@relation r
@attribute day date "dd/MM/yyyy'T'HH:mm"  % the day comes first
@attribute note string
@data
"""
    frame = read(head + "01/02/2020T05:30 '50% off' % a, b\n03/04/2020T00:00, 5%\n", "t.arff")
    assert frame.rows() == [(datetime(2020, 2, 1, 5, 30), "50% off"), (datetime(2020, 4, 3), "5%")]
    for row in ("?,x,{5}", "{1 x}, {0.5}"):
        with pytest.raises(InputError, match="line 5 ends in a weight"):
            read(head + row, "t.arff")


def test_an_option_for_another_format_is_refused(read):
    with pytest.raises(InputError, match="delimited text, so --sheet does not apply"):
        read(HEADER + ROWS, sheet="Data")
    CLEAN.write_parquet(content := io.BytesIO())
    with pytest.raises(InputError, match="Parquet, so --header-row does not apply"):
        read(content.getvalue(), "table.parquet", header_row=0)


def test_small_numbers_beside_text_in_a_sheet_keep_their_digits(read):
    doses = [1.25e-11, "?", 0.1234567890123, 3.0]
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 1, ["dose", *doses])
        sheet.write_column(0, 2, ["code", "007", "01", 0, "02"])
    frame = read(content.getvalue(), "table.xlsx")
    assert frame.rows() == [(1.25e-11, "007"), (None, "01"), (0.1234567890123, "0"), (3.0, "02")]


def test_commas_in_every_cell_do_not_pass_for_the_separator(read):
    frame = read("size, cm;weight, kg\n1,5;2,5\n3,5;4,25\n")
    assert frame.to_dict(as_series=False) == {"size, cm": [1.5, 3.5], "weight, kg": [2.5, 4.25]}


def test_a_spreadsheets_empty_rows_get_no_prediction(read):
    variables = [Variable("a", "a")]
    assert read("a,b\n1,x\n,\n2,y\n,\n", variables=variables)["a"].to_list() == [1, None, 2, None]
    assert read("a,b\n1,x\n2,y\n,\n,\n,\n", variables=variables)["a"].to_list() == [1, 2]
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for at, row in {0: ("a", "b"), 1: (1, "x"), 3: (2, "y")}.items():
            sheet.write_row(at, 0, row)
    assert read(content.getvalue(), "table.xlsx", variables)["a"].to_list() == [1, 2]
