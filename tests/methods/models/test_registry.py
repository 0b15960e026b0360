from dataclasses import dataclass

import pytest

import kernelviz as kv
from kernelviz.methods.models.base import register_model
from kernelviz.methods.models.registry import changed, model_named, models
from kernelviz.methods.models.ridge import Ridge


def test_an_unknown_model_is_refused():
    with pytest.raises(kv.KernelvizError, match=r"no model “svn”.*Did you mean “svm”"):
        model_named("svn")


def test_switching_models_and_back_keeps_the_settings():
    svm = model_named("svm", c=7.0, balanced=True)
    gp = changed(svm, kind="gp")
    assert gp.settings == {} and changed(gp, kind="svm") == svm
    assert changed(model_named("svm"), kind="ridge") == model_named("ridge")


@pytest.mark.parametrize("kind", ["svm", "ridge"])
@pytest.mark.parametrize("bad", [{"c": 0}, {"c": "1"}, {"epsilon": -1.0}, {"balanced": 2.0}])
def test_a_bad_setting_is_refused_whichever_model_is_chosen(kind, bad):
    with pytest.raises(kv.KernelvizError):
        model_named(kind, **bad)


def test_a_taken_name_is_refused():
    @dataclass(frozen=True)
    class Other(Ridge): ...

    with pytest.raises(kv.KernelvizError, match="taken"):
        register_model(Other)
    assert models()["ridge"] is Ridge
