import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_array_equal

from kernelviz.data.origin import ReadOptions
from kernelviz.data.reading import pasted_source, read_source
from kernelviz.data.second_file import options_like
from kernelviz.errors import KernelvizError


def column_of(*cells, separator=","):
    return f"n{separator}v\n" + "".join(f'1{separator}"{cell}"\n' for cell in cells)


def texts(table, name="v"):
    return [table.column(name).cell_text(row) for row in range(len(table))]


@pytest.mark.parametrize(
    ("cells", "words", "before", "after"),
    [
        (["1,234", "5"], "thousands", "1234|5", "1.234|5"),
        (["3", "-99.99", "4"], "code for missing", "3||4", "3|-99.99|4"),
        (["0", "9", "-1", "-1", "-1", "-1", "4"], "was kept", "0|9|-1|-1|-1|-1|4", "0|9|||||4"),
        (
            ["01/02/2024", "02/02/2024"],
            "day first",
            "2024-02-01|2024-02-02",
            "2024-01-02|2024-02-02",
        ),
        (["12%", "5%"], "percentages", "0.12|0.05", "12|5"),
        (["$1", "$-"], "zero", "1|0", "1|"),
        (["1", "x", "2", "3"], "row 2", "1||2|3", "1|x|2|3"),
        (["1", "x", "y", "3"], "read as labels", "1|x|y|3", "1|||3"),
        (["007", "123"], "leading zeros", "007|123", "7|123"),
        (["5 kg", "6.5kg"], "unit", "5 kg|6.5kg", "5|6.5"),
        (["EU", "NA"], "as missing", "EU|", "EU|NA"),
        (["No go", "no  go", "No go"], "case or spaces", "No go|no  go|No go", "No go|No go|No go"),
    ],
)
def test_guesses_about_cells_can_be_reversed(read, reverse, cells, words, before, after):
    table = read(column_of(*cells))
    assert texts(table) == before.split("|")
    assert texts(reverse(table, words)) == after.split("|")


@pytest.mark.parametrize(
    ("text", "words", "rows"),
    [
        ("1,2\n3,4\n", "looks like data", (2, 1)),
        ("id,2019,2020\nPeru,3,4\nChad,5,6\n", "could be data", (2, 3)),
        ("Title\na,b\n1,2\n3,4\n", "Skipped", (2, 3)),
        ("a,b\nkg,m\n1,2\n3,4\n", "units", (2, 3)),
        ("a,b\n1,2\n3,4\nSource: x, y, z\n", "below the table", (2, 3)),
        ("a,b\n1,2\n# x, y, z\n3,4\n", "among the rows", (2, 3)),
    ],
)
def test_guesses_about_rows_can_be_reversed(read, reverse, text, words, rows):
    table = read(text)
    assert (len(table), len(reverse(table, words))) == rows


def test_a_reversal_can_be_reversed_and_keeps_other_options(read, reverse):
    kept = reverse(read(column_of("3", "-999", "4"), kinds={"n": "category"}), "-999")
    again = reverse(kept, "was kept")
    assert (texts(again), again.column("n").kind) == (["3", "", "4"], "category")
    assert texts(reverse(again, "-999")) == ["3", "-999", "4"]


def test_row_names(read, reverse):
    table = read(",a\nr1,1\nr2,2\n")
    assert table.column("rownames").role == "id"
    assert reverse(table, "row names").fields[0].role is None
    assert read(",a\n2024-01-01,1\n2024-01-02,2\n").fields[0].role is None


@pytest.mark.parametrize(
    "values",
    [[-200, -150, 30, 180, -200, -200], [5, 99, 20, 70], [-1, 0, 1, -1, 1], [9.99, 19.99, 99.99]],
)
def test_ordinary_values_are_no_codes(read, values):
    table = read(column_of(*values))
    assert (list(table["v"]), table.notes) == (values, ())


def test_a_code_that_is_plain_in_one_column_holds_in_another(read):
    table = read("a,b\n" + "".join(f"{n},{n * 500}\n" for n in range(12)) + "-200,-200\n" * 3)
    assert [column.count for column in table.fields] == [12, 12]


def test_one_column_settles_the_order_of_dates_for_another(read):
    table = read("v,w\n01/02/2024,01/13/2024\n02/02/2024,01/14/2024\n")
    assert texts(table) == ["2024-01-02", "2024-02-02"]


def test_eight_digits_are_dates_only_under_such_a_heading(read):
    table = read("Date,v\n20240105,20240105\n20240106,20240106\n")
    assert (texts(table, "Date")[0], texts(table)[0]) == ("2024-01-05", "20240105")


@pytest.mark.parametrize("count", ["45292.5", "1704110400"])
def test_counts_of_days_or_seconds_under_such_a_heading(read, reverse, count):
    table = read(f"Order date,v\n{count},{count}\n")
    assert (texts(table, "Order date"), texts(table)) == (["2024-01-01 12:00"], [count])
    assert texts(reverse(table, "since"), "Order date") == [count]


def test_options_replace_guesses(read):
    text = "junk\nmore\nk~v\nu~u\n1.50~7\n2.50~gone\n3.50~1,5\n9~9\n".encode("cp500")
    table = read(
        text,
        encoding="cp500",
        separator="~",
        skip_rows=2,
        unit_rows=1,
        skip_footer=1,
        missing=["GONE", 7],
        kinds={"k": "text"},
    )
    assert texts(table, "k") == ["1.50", "2.50", "3.50"]
    assert_array_equal(table["v"], [nan, nan, 1.5])
    with pytest.raises(KernelvizError, match="Did you mean “size”"):
        read("size\n1\n", kinds={"sise": "text"})


def test_findings_read_the_same_table_again(read):
    table = read("Title\n\nd;v\n-;kg\n01.02.2024;1,5\n02.02.2024;-999\n03.02.2024;2\nSource: x\n")
    found = table.origin.found
    assert (found.separator, found.decimal, found.date_order) == (";", ",", "dmy")
    assert (found.skip_rows, found.unit_rows, found.skip_footer) == (2, 1, 1)
    again = read_source(table.origin.source, found)
    assert [texts(again, name) for name in "dv"] == [texts(table, name) for name in "dv"]


def test_a_second_file_reads_like_the_first(read):
    first = read(
        "d;v;t;g;c;y\n01/13/2024;1,5;5;Red;A1;1\n01/14/2024;-999;-2000;red;7;2\n"
        "01/15/2024;2;90;Red;B2;3\n",
        merge_labels=["g"],
    )
    second = read_source(
        pasted_source(
            "g\td\tv\tt\tc\nRED\t02/03/2024\t1,234\t-999\t7\nRED\t03/03/2024\t-999\t1\t7\n"
        ),
        options_like(first),
    )
    assert texts(second, "g") == ["Red", "Red"]
    assert texts(second, "d")[0] == "2024-02-03"
    assert_array_equal(second["v"], [1.234, nan])
    assert list(second["t"]) == [-999, 1]
    assert second.column("c").levels == ("7",)


def test_a_second_file_may_show_that_it_differs(read):
    first = read("d;v\n13/01/2024;1,5\n14/01/2024;2,5\n")
    second = read_source(pasted_source("d,v\n01/15/2024,1.25\n"), options_like(first))
    assert (second["d"][0], second["v"][0]) == (np.datetime64("2024-01-15"), 1.25)
    assert options_like(first, ReadOptions(kinds=(("v", "text"),))).kinds[1] == ("v", "text")


@pytest.mark.parametrize(
    "odd", ["chêne.", "che\u0302ne", "ｃｈêｎｅ", "CHÊNE", "chene", "chê\u00adne"]
)
def test_labels_that_nearly_match(read, reverse, odd):
    table = read(column_of("chêne", odd, "chêne", "A+", "A-", "A", "1.5", "15"))
    assert table.notes[0].count(" / ") == 1
    assert texts(reverse(table, "differ only"))[:3] == ["chêne"] * 3
