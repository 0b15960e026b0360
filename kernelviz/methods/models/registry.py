"""Finds models by name. Importing a model's module is what registers it."""

from importlib import import_module
from typing import Any

from kernelviz.errors import KernelvizError, suggestion
from kernelviz.methods.models.base import MODELS, Model
from kernelviz.plugins import load_plugins

for _module in ("ridge", "gp", "svm", "logistic"):
    import_module(f"kernelviz.methods.models.{_module}")


def models() -> dict[str, type[Model]]:
    load_plugins()
    return MODELS


def model_named(kind: str = "ridge", **settings: Any) -> Model:
    """Settings that belong to other models are kept as spare."""
    if kind not in MODELS and kind not in models():
        raise KernelvizError(f"There is no model “{kind}”. {suggestion(str(kind), models())}")
    own = {n: settings.pop(n) for n in MODELS[kind].declared_settings() if n in settings}
    for other in MODELS.values():
        for name in settings.keys() & other.declared_settings():
            if other(**{name: settings[name]}) == other():  # This checks the value too.
                del settings[name]
    return MODELS[kind](**own, spare=tuple(sorted(settings.items())))


def model_values(model: Model) -> dict[str, Any]:
    """The arguments of `model_named` that give this model."""
    return {"kind": model.kind, **dict(model.spare), **model.settings}


def changed(model: Model, **changes: Any) -> Model:
    """With other settings, or another `kind`."""
    return model_named(**model_values(model) | changes)
