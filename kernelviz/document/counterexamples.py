"""A counterexample's points as the data, so that every view shows the kernel failing on them."""

from dataclasses import replace

from kernelviz.data.preparation import prepare
from kernelviz.data.steps import Preparation
from kernelviz.data.table import Column, Table, unused_name
from kernelviz.document.document import Document, Framing, WindowLayout
from kernelviz.errors import KernelvizError
from kernelviz.kernels.evaluation import gram
from kernelviz.methods.theory.counterexample import Counterexample


def as_data(found: Counterexample) -> Document:
    """The coefficients are the target, which colours the points."""
    names, c = found.origin.column_names, found.coefficients
    target = unused_name("coefficient", names)
    named = [*zip(names, found.points.T.copy(), strict=True), (target, c)]
    table = Table("Counterexample", tuple(Column(name, "number", each) for name, each in named))
    preparation = Preparation(tuple(names), target, "regression", "none")
    has_labels = any(feature.levels for feature in found.origin.features)
    if has_labels or c @ gram(found.kernel, prepare(table, preparation).points) @ c >= 0:
        raise KernelvizError(
            "These points rest on your table's categories or units. Search in a number of"
            " dimensions in place of your features, and use that."
        )
    document = Document(table, preparation, found.kernel)
    return replace(document, layout=WindowLayout(framings=(Framing("ridge"),)))
