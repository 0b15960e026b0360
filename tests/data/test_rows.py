from hypothesis import given
from hypothesis import strategies as st

from kernelviz.data.rows import Rows

positions = st.lists(st.integers(0, 12))


@given(positions, positions)
def test_rows_behave_as_sets(a, b):
    assert (Rows(a) | Rows(b)).positions.tolist() == sorted({*a, *b})
    assert (Rows(a) - Rows(b)).positions.tolist() == sorted({*a} - {*b})
    assert (Rows(a) == Rows(b)) == ({*a} == {*b})
    left = [row for row in range(13) if row not in b]
    assert Rows(a).after_removing(Rows(b)) == Rows([left.index(row) for row in a if row in left])
