import csv
import gzip
import io

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from kernelviz.errors import KernelvizError

NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
WORDS = st.text('xyé ,;|\t"\n', max_size=6).map(lambda middle: f"w{middle}w")


@given(
    rows=st.lists(st.tuples(NUMBERS, WORDS, st.dates()), min_size=1, max_size=12),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    line_end=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_tables_come_back(read, rows, separator, decimal, line_end, quoting, encoding):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerow(["number", "word", "day"])
    writer.writerows((f"{x:.17e}".replace(".", decimal), word, day) for x, word, day in rows)
    table = read(text.getvalue().encode(encoding))
    days = table["day"].astype("datetime64[D]").tolist()
    assert list(zip(table["number"], table["word"], days, strict=True)) == rows


DATE_FORMS = ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y", "%B %d, %Y"]


@settings(max_examples=60)
@given(
    seed=st.integers(0, 10**6),
    separator=st.sampled_from([*",;\t|", "  "]),
    is_european=st.booleans(),
    money=st.sampled_from(["{}", "${}", "{}€"]),
    missing=st.sampled_from(["NA", "n/a", "NULL", "?", "nan"]),
    date_form=st.sampled_from(DATE_FORMS),
    above=st.sampled_from(["", "Quarterly figures\n\n", "# one\n# two, three; four\n"]),
    below=st.sampled_from(["", "\n\n", "\nSource: our own books\n"]),
    has_header=st.booleans(),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    pack=st.sampled_from([bytes, gzip.compress]),
)
def test_dressed_tables_come_back(
    read,
    seed,
    separator,
    is_european,
    money,
    missing,
    date_form,
    above,
    below,
    has_header,
    line_end,
    pack,
):
    random = np.random.default_rng(seed)
    count = random.integers(6, 30)
    amounts = random.normal(0, 3000, count).round(2)
    sizes = random.uniform(0, 9, count).round(1)
    sizes[random.integers(count)] = np.nan
    days = np.datetime64("2021-03-25") + np.arange(count).astype("m8[D]")
    kinds = random.choice(["red", "dark blue", "grün"], count)
    marks = str.maketrans(".,", ",." if is_european else ".,")

    def line(cells):
        needs_quotes = separator[0]
        return separator.join(f'"{c}"' if needs_quotes in c else c for c in cells) + "\n"

    lines = [line(["day", "amount", "kind", "size"])] if has_header else []
    for day, amount, kind, size in zip(days.tolist(), amounts, kinds, sizes, strict=True):
        cost = money.format(f"{abs(amount):,.2f}".translate(marks))
        length = missing if np.isnan(size) else str(size).translate(marks)
        lines.append(
            line([f"{day:{date_form}}", f"({cost})" if amount < 0 else cost, kind, length])
        )
    table = read(pack((above + "".join(lines) + below).replace("\n", line_end).encode()))
    for column, values in zip(table.fields, (days, amounts, kinds, sizes), strict=True):
        assert_array_equal(column.cells(), values)


PIECES = [*',,;\t|"\n\n\r #.-a12', "NA", "2024-01-05", "é", "\x0c", "\x1f", "1e999", "sep=;\n"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.binary(max_size=30))
def test_any_file_gives_a_whole_table_or_our_error(read, content):
    try:
        table = read(content)
    except KernelvizError as error:
        assert "t.csv" in str(error)
    else:
        assert len(table) > 0
        assert len(table.columns) == len(table.fields)
        assert {len(column.values) for column in table.fields} == {len(table)}
