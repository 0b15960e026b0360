import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from kernelviz.data.item_samples import MAKERS
from kernelviz.data.samples import SAMPLES, sample_table
from kernelviz.errors import KernelvizError

SHAPES = ["moons", "rings", "xor", "spirals", "blobs"]


def features(key, **options):
    table = sample_table(key, **options)
    return np.column_stack([table[name] for name in SAMPLES[key].features])


def test_menu_order():
    assert list(SAMPLES)[:7] == [*SHAPES, "wave", "penguins"]


@pytest.mark.parametrize("key", SAMPLES)
def test_a_sample_is_as_described(key):
    sample, table = SAMPLES[key], sample_table(key)
    assert len(table) == sample.default_size
    assert {table.column(name).kind for name in sample.features} == {
        "text" if key in MAKERS else "number"
    }
    kind = "number" if sample.task == "regression" else "category"
    assert table.column(sample.target).kind == kind
    assert sample.generated != bool(sample.credit)


@pytest.mark.parametrize("key", SHAPES)
def test_classes_are_balanced_and_can_be_told_apart(key):
    labels = sample_table(key).column("class")
    assert labels.levels == tuple("ABCD" if key == "blobs" else "AB")
    assert np.ptp(np.bincount(labels.values)) == 0
    assert cross_val_score(KNeighborsClassifier(3), features(key), labels.values).mean() > 0.9


@pytest.mark.parametrize("key", [*SHAPES, "wave"])
def test_noise_is_a_standard_deviation_along_fixed_directions(key):
    name = "y" if key == "wave" else "x2"
    clean, some, most = (sample_table(key, 5000, noise)[name] for noise in (0, 0.25, 1))
    assert np.std(some - clean) == pytest.approx(0.25, rel=0.05)
    assert_allclose(most - clean, 4 * (some - clean), atol=1e-12)


@pytest.mark.parametrize("key", [*SHAPES, "wave"])
def test_a_larger_sample_keeps_the_points_of_a_smaller_one(key):
    assert_allclose(features(key, size=50)[:11], features(key, size=11), atol=1e-12)


@pytest.mark.parametrize("key", ["iris", "wine", "digits"])
def test_stored_samples_match_scikit_learn(key):
    source = getattr(datasets, f"load_{key}")()
    assert_array_equal(features(key), source.data)
    assert_array_equal(sample_table(key).column(SAMPLES[key].target).values, source.target)


def test_penguin_counts():
    assert list(np.bincount(sample_table("penguins").column("species").values)) == [152, 68, 124]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["moon"], "Did you mean “moons”"),
        (["moons", 9], "size"),
        (["moons", 1_000_001], "size"),
        (["moons", 20.5], "size"),
        (["moons", 20, -0.1], "noise"),
        (["moons", 20, np.nan], "noise"),
    ],
)
def test_bad_requests(arguments, cause):
    with pytest.raises(KernelvizError, match=cause):
        sample_table(*arguments)


def test_the_opening_sample_needs_no_heavy_import():
    script = (
        "import sys; from kernelviz.data.samples import sample_table; sample_table('moons');"
        "print(*{'polars', 'pandas', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root).split() == []
