import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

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


PIECES = [*',,;\t|"\n\n\r #.-a12', "NA", "2024-01-05", "é", "\x0c", "\x1f", "1e999", "sep=;\n"]


@settings(max_examples=300)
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
