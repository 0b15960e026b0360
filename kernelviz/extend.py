"""What a new block or model is made from. docs/extending.md shows how to write and install one."""

from dataclasses import field
from typing import Any

from kernelviz.kernels.block import Block
from kernelviz.kernels.contract import ContractError, check_kernel
from kernelviz.kernels.parameters import Parameter, parameter
from kernelviz.kernels.registry import register
from kernelviz.kernels.stationary import Radial
from kernelviz.methods.models.base import Model, Problem, register_model, setting

__all__ = [
    "Block",
    "ContractError",
    "Model",
    "Problem",
    "Radial",
    "bounded",
    "check_kernel",
    "choice",
    "length",
    "positive",
    "register",
    "register_model",
    "setting",
    "whole",
]


def positive(default: float, meaning: str = "") -> Any:
    """A field for a number above zero, with a logarithmic slider around its default."""
    return parameter(
        default, Parameter("", "", meaning, default / 100, default * 100, positive=True)
    )


def length(default: float, meaning: str = "") -> Any:
    """A field for a distance between rows. The data sets its first value and its slider's range."""
    return parameter(default, Parameter("", "", meaning, unit="length", positive=True))


def bounded(default: float, low: float, high: float, meaning: str = "") -> Any:
    """A field for a number from `low` to `high`. Other values are refused, and never tried."""
    return parameter(default, Parameter("", "", meaning, low, high, log=False, bounded=True))


def whole(default: int, low: int, high: int, meaning: str = "") -> Any:
    """A field for a whole number from `low` to `high`, held as a float. It is never optimised."""
    spec = Parameter("", "", meaning, low, high, log=False, whole=True, most=high)
    return parameter(default, spec)


def choice(*words: str) -> Any:
    """A field for one of a few words, of which the first is the default."""
    return field(default=words[0], metadata={"choices": words})
