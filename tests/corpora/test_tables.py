import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from affetto.corpora import tables
from affetto.corpora.tables import find_table, read_table
from affetto.errors import DataError

CLEAN = "track,rater,time_s\n007,Zoë,1.5\n012,b c,-0.25\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = {"track": ["007", "012"], "rater": ["Zoë", "b c"], "time_s": [1.5, -0.25]}

SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old mac lines": CLEAN.replace("\n", "\r").encode(),
    "sep line": f"sep=;\n{SEMICOLONS}".encode(),
    "headers": CLEAN.replace("track,rater,time_s", " Track , RATER,Time (s)").encode(),
    "title": f"Our study, spring, second round, final\n,,\n{CLEAN}".encode(),
    "empty rows": CLEAN.replace("\n", "\n\n , ,\n").encode(),
    "empty columns": CLEAN.replace("\n", ",,\n").encode(),
    "index column": ",track,rater,time_s\n0,007,Zoë,1.5\n1,012,b c,-0.25\n".encode(),
    "joined files": CLEAN.replace("012", "\ufefftrack,rater,time_s\n012").encode(),
    "quoted commas": CLEAN.replace("1.5", '"1,5"').replace("-0.25", '"-0,25"').encode(),
    "typographic": CLEAN.replace("-", "\N{MINUS SIGN}").replace(" ", "\xa0").encode(),
    "decomposed": CLEAN.replace("ë", "e\N{COMBINING DIAERESIS}").encode(),
}


def read(tmp_path, content, **options):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, **{"required": ["track"], **options})


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, form):
    assert read(tmp_path, SAVED[form]).to_dict("list") == EXPECTED


def test_a_quote_that_only_another_separator_would_open_is_text(tmp_path):
    table = read(tmp_path, 'track;title\na;x, y\nb;x,"y\nc;x, y\n')
    assert table["title"].tolist() == ["x, y", 'x,"y', "x, y"]


def test_utf8_with_few_letters_is_not_taken_for_a_windows_code_page(tmp_path):
    rows = "".join(f"{number},\N{MINUS SIGN}0.{number}\n" for number in range(1, 6))
    assert read(tmp_path, f"track,x\n{rows}")["x"].tolist() == [-0.1, -0.2, -0.3, -0.4, -0.5]


def test_a_workbook_gives_the_sheet_with_the_columns_and_keeps_shown_zeros(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first", "before", "you", "start"])
    sheet = book.create_sheet()
    for row in (
        ["Study"],
        [],
        ["Track", "Rater", "Time (s)"],
        [7, "Zoë", 1.5],
        ["012", "b c", -0.25],
    ):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx", required=["track"])
    assert table.to_dict("list") == EXPECTED
    assert table.index.tolist() == [4, 5]


def test_a_time_that_excel_took_for_hours_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["track", "time_s"])
    book.active.append(["a", datetime.time(1, 30)])
    book.active["B2"].number_format = "h:mm"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(DataError, match="line 2, column time_s: '01h30'"):
        read_table(tmp_path / "t.xlsx", numbers=["time_s"])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1,234"], [1.234]),
        (["1.234,5", "1 234,5", "1'234.5"], [1234.5] * 3),
        (["2,000,000", "2.000.000", "2 000 000"], [2e6] * 3),
        (["1:23.5", "1:00:01", "12 s"], [83.5, 3601, 12]),
        (["n/a", "", "-", "3"], [np.nan, np.nan, np.nan, 3]),
        (["1 - sad", "2", "3 (neither)", "-4 = très gai"], [1, 2, 3, -4]),
        (["0", "12.345"], [0, 12.345]),
        (["TRUE", "no", "1"], [1, 0, 1]),
    ],
)
def test_spellings_of_numbers(tmp_path, cells, expected):
    content = "track;time_s\n" + "".join(f"a;{cell}\n" for cell in cells)
    np.testing.assert_equal(read(tmp_path, content, numbers=["time_s"])["time_s"].array, expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("song,x\na,1\n", "no column track; line 1 has song, x"),
        ("track,x,X\na,1,2\n", "line 1, column x: two columns"),
        ("track,x\n\na,high\n", "line 3, column x: 'high' is not a number"),
        ("track,x\na,inf\n", "line 2, column x: 'inf' is not a number"),
        ("track,x\na,1,5\n", "line 2: it has more cells"),
        ('track,x\na,"1,234"\n', "line 2, column x: '1,234' could be a decimal or thousands"),
        ("track;x\na;0,5\nb;1.234\n", "line 3, column x: '1.234' could be"),
        ("track;x\na;980\nb;1.520\n", "line 3, column x: '1.520' could be"),
        ("track\tx\na\t980\nb\t1,520\n", "line 3, column x: '1,520' could be"),
        ('track,x\n"a,1\nb,2\nc,3\n', "line 2 opens a quote"),
        (b"\x81\x8d\xff\x00", "save it as UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, content, message):
    with pytest.raises(DataError, match=f"table.csv.*{message}"):
        read(tmp_path, content, numbers=["x"])


def test_files_that_are_no_tables(tmp_path, monkeypatch):
    (tmp_path / "t.xlsx").write_text(CLEAN)
    with pytest.raises(DataError, match="not an Excel workbook"):
        read_table(tmp_path / "t.xlsx")
    with pytest.raises(DataError, match="cannot be read"):
        read_table(tmp_path / "absent.csv")
    monkeypatch.setattr(tables, "MAX_BYTES", 10)
    with pytest.raises(DataError, match="limit"):
        read(tmp_path, CLEAN)


def test_two_copies_of_a_table_are_not_chosen_between(tmp_path):
    (tmp_path / "Ratings.CSV").touch()
    assert find_table(tmp_path, "ratings").name == "Ratings.CSV"
    (tmp_path / "ratings.xlsx").touch()
    with pytest.raises(DataError, match="keep one"):
        find_table(tmp_path, "ratings")


def test_a_table_under_a_name_that_is_not_read_is_not_passed_over(tmp_path):
    (tmp_path / "tracks.xls").touch()
    with pytest.raises(DataError, match=r"tracks\.xls is not read: save it as tracks\.csv"):
        find_table(tmp_path, "tracks")


def test_rows_on_a_second_sheet_are_not_passed_over(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        for rater in ("first", "second"):
            pd.DataFrame({"track": ["a"], "x": [1]}).to_excel(book, sheet_name=rater, index=False)
    with pytest.raises(DataError, match="the sheets 'first' and 'second' have the same columns"):
        read_table(tmp_path / "t.xlsx", required=["track"])
