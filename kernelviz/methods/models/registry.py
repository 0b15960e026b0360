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
    """Settings go by their keys. Those that belong to other models are kept as spare."""
    if kind not in MODELS and kind not in models():
        raise KernelvizError(f"There is no model “{kind}”. {suggestion(str(kind), models())}")
    keys = {MODELS[kind].key_of(name): name for name in MODELS[kind].declared_settings()}
    own = {name: settings.pop(key) for key, name in keys.items() if key in settings}
    for other in MODELS.values():
        for name in other.declared_settings():
            # Making the other model checks the value too.
            if (key := other.key_of(name)) in settings and other(
                **{name: settings[key]}
            ) == other():
                del settings[key]
    return MODELS[kind](**own, spare=tuple(sorted(settings.items())))


def model_values(model: Model) -> dict[str, Any]:
    """The arguments of `model_named` that give this model."""
    own = {model.key_of(name): value for name, value in model.settings.items()}
    return {"kind": model.kind, **dict(model.spare), **own}


def changed(model: Model, **changes: Any) -> Model:
    """With other settings, or another `kind`."""
    return model_named(**model_values(model) | changes)
