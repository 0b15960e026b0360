import pytest

import kernelviz as kv
from kernelviz.data.preparation import prepare
from kernelviz.document.opening import open_sample
from kernelviz.document.presets import PRESETS, apply_preset
from kernelviz.kernels.tree import walk


@pytest.mark.parametrize("key", ["moons", "wave", "iris"])
def test_every_preset_fits_and_only_the_invalid_one_is_not_psd(key):
    opened = open_sample(key)
    data = prepare(opened.table, opened.preparation)
    for name in PRESETS:
        document = apply_preset(opened, name)
        expected = "not-psd" if name.startswith("Invalid") else "by-construction"
        assert kv.spectrum(document.kernel, data.points).validity == expected, name
        fit = kv.fit_ridge(document.kernel, data.points, data.target.values, document.lam)
        assert fit.scores["loo_rmse"] < 1.1 * data.target.values.std(), name


def test_trend_and_seasons_finds_the_year():
    kernel = apply_preset(open_sample("co2"), "Trend + seasons").kernel
    assert [node.period for _, node in walk(kernel) if isinstance(node, kv.periodic)] == [1]


def test_a_preset_for_another_kind_of_data_is_refused_by_name():
    with pytest.raises(kv.KernelvizError, match="“Shared words” does not suit"):
        apply_preset(open_sample("moons"), "Shared words")
