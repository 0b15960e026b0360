import pytest
from numpy.testing import assert_array_equal

from kernelviz.errors import KernelvizError


def rows(table):
    return [[column.cell_text(row) for column in table.fields] for row in range(len(table))]


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n1.5,2\n3,4.5",
        "a;b\n1,5;2\n3;4,5\n",
        "a\tb\n1,5\t2\n3\t4,5\n",
        "a|b\n1.5|2\n3|4.5\n",
        'a,b\n"1,5",2\n3,"4,5"\n',
        '"a", "b"\n "1.5" , 2\n3, "4.5"\n',
        "a b\n1.5 2\n3 4.5\n",
        "a:b\n1.5:2\n3:4.5\n",
        "   a    b\n 1,5    2\n   3  4,5\n",
        "# a b\n1.5 2\n3 4.5\n",
        "# a,b\n1.5,2\n3,4.5\n",
        "% from MATLAB\na b\n1.5 2\n3 4.5\n",
        "Results of the first run\na  b\n---  ---\n1.5  2\n3  4.5\nEnd of the run\n",
        "Two words\na b\n1.5 2\n3 4.5\n",
        "Instrument,XR-7\nOperator,Kim\nGain,5\n\na,b\n1.5,2\n3,4.5\n",
        "a,b\nkg,m/s\n1.5,2\n3,4.5\n",
        "a,b\n(mm),[°C]\n1.5,2\n3,4.5\n",
        'a,b\n1.5,2\n# recalibrated, twice, by 5" rule\n3,4.5\n',
        "a,b\n1.5,2\n# paused, resumed\n3,4.5\n",
        "a,b\n1.5,2\na,b\n3,4.5\n",
        "a,b\n1.5,2\n3,4.5\n\nSource: a survey, 2019, table 4\n* provisional\n",
        "a,b\n1.5,2\n3,4.5\n,\nAll rights reserved,\n",
        "a,b\n1.5,2\n3,4.5\nTotal,6.5\n",
        "sep=;\na;b\n1.5;2\n3;4.5\n",
        "a,b,,\n1.5,2,,\n3,4.5,,\n,,,\n",
        "a,b\n1.5,2,\n3,4.5,\n",
        "\n\na,b\n\n1.5,2\n\n3,4.5\n\n",
        "My results\n\na,b\n1.5,2\n3,4.5\n",
        "My results,\n,\na,b\n1.5,2\n3,4.5\n",
        "# made by hand, twice; checked\n# units, SI\na,b\n1.5,2\n3,4.5\n",
    ],
)
def test_one_table_written_many_ways(read, text):
    table = read(text)
    assert table.columns == ["a", "b"]
    assert rows(table) == [["1.5", "2"], ["3", "4.5"]]


@pytest.mark.parametrize(
    ("text", "columns", "count"),
    [
        ("1,2,3\n4,5,6\n", "x1 x2 x3", 2),
        ("1,2,3\n", "x1 x2 x3", 1),
        ("1,5;2,5\n3,5;4,5\n", "x1 x2", 2),
        ("5.1,?,cat\n4.9,3,dog\n", "x1 x2 x3", 2),
        ("0.0,1.0\n0.1,0.99\n0.2,0.98\n0.3,0.95\n", "x1 x2", 4),
        ("2024-01-05,1\n2024-01-06,2\n", "x1 x2", 2),
        ("red,big\nblue,small\nred,small\n", "x1 x2", 3),
        ("1.5\n2.5\n", "x1", 2),
        ("colour,size\nblue,small\nred,small\n", "colour size", 2),
        ("country,2019,2020\nPeru,3,4\nChad,5,6\n", "country 2019 2020", 2),
        ("0,1,2\n0.3,1.2,0.1\n0.5,0.2,2.2\n", "0 1 2", 2),
        ("400,410,fat\n0.3,1.2,9\n0.5,0.2,8\n", "400 410 fat", 2),
        ("#,v\n1,5\n2,6\n", "# v", 2),
        (",city\na,Oslo\nb,Rome\n", "rownames city", 2),
        ('"a","b"\n"r1",1,2\n"r2",3,4\n', "rownames a b", 2),
        ("a,a,,a_2,x3\n1,2,3,4,5\n", "a a_3 x3_2 a_2 x3", 1),
        ("^a.*$,*\n1,2\n", "^a.*$ *", 1),
    ],
)
def test_header_or_none(read, text, columns, count):
    table = read(text)
    assert (table.columns, len(table)) == (columns.split(), count)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("1,2\n3,4\n", "looks like data"),
        ("id,2019,2020\nPeru,3,4\nChad,5,6\n", "could be data"),
        ("Title\na,b\n1,2\n3,4\n", "Skipped 1 line"),
        ("a,a\n1,2\n", "a_2"),
        ("a,b\n1,2\n,\n3,4\n", "1 empty row"),
    ],
)
def test_guesses_are_noted(read, text, note):
    assert note in " ".join(read(text).notes)


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ('n name\n1 "New York"\n2 Oslo\n', [["1", "New York"], ["2", "Oslo"]]),
        ("n  name\n1  New York\n22  Oslo\n", [["1", "New York"], ["22", "Oslo"]]),
        (
            " a   b   c\n 1   2   3\n 4       6\n17   8   9\n",
            [[*"123"], ["4", "", "6"], ["17", *"89"]],
        ),
        ("2024-01-05 12.50\n2024-01-06 13.25\n", [["2024-01-05", "12.5"], ["2024-01-06", "13.25"]]),
        (
            "when\n2024-01-05 12:50\n2024-01-06 13:25\n",
            [["2024-01-05 12:50"], ["2024-01-06 13:25"]],
        ),
        ("a b c\n1  3\n4 5 6\n", [["1", "", "3"], [*"456"]]),
        ('"a" "b"\n"1" 2.5 "x y"\n"2" 3 "z"\n', [["1", "2.5", "x y"], ["2", "3", "z"]]),
        ("street\n12 Main St\n7 High St\n", [["12 Main St"], ["7 High St"]]),
        ("n\n1 234\n5 678\n", [["1234"], ["5678"]]),
    ],
)
def test_spaces(read, text, cells):
    assert rows(read(text)) == cells


@pytest.mark.parametrize(
    "text",
    [
        "name,v\nann,1\nbob,2\ncy,3\nde la Cruz,\n",
        "name,v\nann,oops\nbob,2\ncy,3\ndi,4\n",
        "name,v\nann,1\nbob,2\ncy,3\ndi,oops\n",
        "name,v,w\nann lee,,\nbob,2,1\ncy,3,1\ndi,4,1\n",
        "colour,v\n#ff0000,1\n#00ff00,2\n#0000ff,3\n#ffffff,4\n",
        "id,low,high\n1,<5,<5\n2,3,4\n3,4,5\n4,5,6\n",
        "v\n1\n2\n3\noops\n",
    ],
)
def test_rows_that_only_look_like_titles_or_notes_are_kept(read, text):
    assert len(read(text)) == 4


def test_lists_of_different_lengths_stay_whole(read, reverse):
    lines = [",".join(["tea", "milk", "eggs", "jam", "rye"][: 1 + n % 5]) for n in range(1, 21)]
    table = read("\n".join(lines))
    assert list(table["x1"]) == lines
    assert [c.count for c in reverse(table, "lists").fields] == [20, 16, 12, 8, 4]


def test_pieces_end_between_rows(read, monkeypatch):
    monkeypatch.setattr("kernelviz.data.reading.text.grid._PIECE_BYTES", 7)
    cells = ["one\nline,\nmore", '5" disk', "plain", 'a "b"\n'] * 5
    written = [c if c.startswith("5") else '"' + c.replace('"', '""') + '"' for c in cells]
    table = read("n,s\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(written)))
    assert rows(table) == [[str(n), cell.strip()] for n, cell in enumerate(cells)]


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        ("123", "007", "007"),
        ("1", "9007199254740993", "9007199254740993"),
        ("1,5", "1.234", "1234"),
    ],
)
def test_cells_far_below_the_sample_are_read_with_the_same_care(read, first, last, expected):
    assert rows(read("a;b\n" + f"1;{first}\n" * 3000 + f"1;{last}\n"))[-1] == ["1", expected]


def test_one_column_of_decimal_commas(read):
    assert list(read("v\n3,25\n4,5\n7\n")["v"]) == [3.25, 4.5, 7]


def test_other_separators_inside_cells(read):
    assert rows(read("n,tags\n1,a;b|c\n2,d;e|f\n")) == [["1", "a;b|c"], ["2", "d;e|f"]]


def test_inch_marks_are_not_quotes(read):
    table = read('n,size\n1,5" disk\n2,3" disk\n3,tape\n')
    assert list(table["size"]) == ['5" disk', '3" disk', "tape"]


@pytest.mark.parametrize("good_rows", [3, 3000])
class TestBrokenRows:
    def test_a_short_row_is_kept_and_named(self, read, good_rows):
        table = read("a,b,c\n" + '1,"x,y",3\n' * good_rows + "4,z\n\n5,z,6\n")
        assert_array_equal(table["c"][-3:], [3, float("nan"), 6])
        assert f"Too few cells on line {good_rows + 2}" in table.notes[0]

    def test_a_long_row_is_refused(self, read, good_rows):
        with pytest.raises(KernelvizError, match=f"line {good_rows + 2:,} has 3 cells"):
            read("a,b\n" + "1,2\n" * good_rows + "3,4,5\n6,7\n")

    def test_an_open_quote_is_refused(self, read, good_rows):
        with pytest.raises(KernelvizError, match=f"line {good_rows + 2:,} and never closes"):
            read("a,b\n" + "1,x\n" * good_rows + '3,"y\n6,z\n')


def test_a_first_cell_that_starts_like_a_zlib_stream(read):
    assert list(read("term,weight\nx^2,1\nx^3,2\n")["term"]) == ["x^2", "x^3"]
