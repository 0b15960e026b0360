"""Validity in words."""

from dataclasses import dataclass

from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports.disproof import Disproof, for_verdict
from kernelviz.errors import counted
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.tree import flaws
from kernelviz.methods.spectral.spectrum import Spectrum, Validity
from kernelviz.numerals import number


@dataclass(frozen=True)
class ValidityVerdict:
    validity: Validity | None
    """None while a kernel without a guarantee has not been tried on the rows."""
    headline: str
    detail: str

    def __str__(self) -> str:
        return f"{self.headline}. {self.detail}"


def verdict_of(
    kernel: Kernel, spectrum: Spectrum | None, disproof: Disproof | None = None
) -> ValidityVerdict:
    if kernel.is_muted:
        return ValidityVerdict(None, "No kernel", "Every block is muted.")
    if kernel.valid_by_construction and not (spectrum and spectrum.refutes_claim):
        return ValidityVerdict(
            "by-construction", "Valid by construction", "Every step is a closure rule."
        )
    cause = next(iter(flaws(kernel).values()), "A block’s claim of validity is false.")
    if spectrum is None or spectrum.validity == "by-construction":  # A drag's earlier kernel's.
        return ValidityVerdict(None, "No guarantee", cause)
    given = f"{spectrum.given} " if spectrum.given else ""
    if disproof:
        count, value = len(disproof.example.points), number(disproof.example.value, 4)
        where = f" in {counted(disproof.dimension, 'dimension')}" if disproof.dimension else ""
        detail = f"Your rows show no violation, but {count:,} other points give cᵀKc = {value}."
        return ValidityVerdict("not-psd", f"Not valid{where}", detail + _conditional(disproof))
    if spectrum.validity == "on-this-sample":
        detail = f"{given}These {spectrum.rows:,} rows show no violation, but others may. {cause}"
        return ValidityVerdict(spectrum.validity, "PSD on this sample", detail)
    if spectrum.asymmetry:
        detail = f"{given}k(x, z) and k(z, x) differ by up to {spectrum.asymmetry:.3g}."
        return ValidityVerdict(
            "not-psd", "Not PSD: not symmetric", f"{detail} The views use their mean."
        )
    negatives = counted(int(spectrum.negative.sum()), "negative eigenvalue")
    value = f"{spectrum.witness_value:.4g}".replace("-", "−")
    detail = f"{given}{negatives}; a witness gives cᵀKc = {value}. {cause}"
    return ValidityVerdict("not-psd", "Not PSD", detail)


def _conditional(disproof: Disproof) -> str:
    return " It seems conditionally positive definite." * disproof.seems_conditional


def final_verdict(plan: Plan, evaluator: Evaluator) -> ValidityVerdict:
    search = for_verdict(plan)
    found = evaluator.get(search) if search else None
    return verdict_of(plan.document.kernel, evaluator.get(plan.spectrum), found)
