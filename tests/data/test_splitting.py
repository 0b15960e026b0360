import numpy as np
import pandas as pd
import pytest

from kernelviz.data.from_python import as_table
from kernelviz.data.preparation import Preparation, prepare
from kernelviz.data.sampling import sample_rows
from kernelviz.data.splitting import random_fifth
from kernelviz.errors import KernelvizError

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "x": RNG.normal(size=1000),
        "patient": RNG.integers(80, size=1000),
        "y": ["common"] * 899 + ["rare"] * 100 + ["lone"],
    }
)


def held(frame, group=None):
    data = prepare(as_table(frame), Preparation(("x",), "y", "classification"))
    return frame.iloc[random_fifth(data, group).rows.positions]


def test_it_takes_a_fifth_of_each_class_however_the_file_is_sorted():
    assert held(FRAME).y.value_counts().to_dict() == {"common": 180, "rare": 20}
    assert sorted(held(FRAME.sort_values("x")).index) == sorted(held(FRAME).index)
    assert abs(held(FRAME).x.mean()) < 0.2


def test_copies_and_groups_stay_on_one_side():
    copied = pd.concat([FRAME, FRAME[::3]], ignore_index=True)
    for name, group in (("x", None), ("patient", "patient")):
        found = held(copied, group)
        assert not set(found[name]) & set(copied.drop(found.index)[name])
        assert 0.16 < len(found) / len(copied) < 0.24


def test_replicates_of_a_few_settings_are_split():
    counts = held(FRAME.assign(x=FRAME.patient % 3)).x.value_counts()
    assert len(counts) == 3 and counts.min() > 45


def test_one_group_cannot_be_split():
    with pytest.raises(KernelvizError, match="too few rows or groups"):
        held(FRAME.assign(patient=1), "patient")


@pytest.mark.parametrize("first", ["common", "rare"])
def test_a_later_sample_of_the_other_rows_still_has_every_class(first):
    frame = FRAME.assign(y=np.where(FRAME.y == first, "a", "b"))
    rest = frame.drop(held(frame).index)
    some = rest.iloc[sample_rows(rest[["x"]].to_numpy(), 150)]
    assert (some.y == "a").mean() == pytest.approx((frame.y == "a").mean(), abs=0.07)
