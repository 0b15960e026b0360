"""The views of the Theory page."""

from kernelviz.ui.views.theory import (
    approximation,
    bases,
    convexity,
    counterexample,
    lift,
    mercer,
    pca,
    representer,
    rkhs,
    trick,
    validity,
)
from kernelviz.ui.views.theory.theorems import THEOREMS as THEOREMS

SECTIONS = {
    "Bases": (bases.FunctionsView, bases.WeightsView, bases.BuiltFitView),
    "Trick": (trick.TwoRowsView, trick.PickView, trick.SumView),
    "Lift": (lift.InputView, lift.LiftView),
    "Validity": (validity.FormView, validity.DerivationView, validity.RepairView),
    "Disproof": (
        counterexample.PointsView,
        counterexample.TransformView,
        counterexample.NumbersView,
    ),
    "Mercer": (mercer.EigenfunctionsView, mercer.ValuesView, mercer.RebuiltView, mercer.DecayView),
    "RKHS": (rkhs.BumpsView, rkhs.ReproducingView, rkhs.TwoKernelsView),
    "Representer": (representer.TermsView, representer.AlphasView, representer.TradeView),
    "Convexity": (convexity.DescentsView, convexity.RestartsView),
    "PCA steps": (pca.CentringView, pca.VectorsView, pca.NewPointView, pca.ProjectedView),
    "Approximation": (
        approximation.ApproximateGramView,
        approximation.BothFitsView,
        approximation.ErrorView,
    ),
    "Cost": (approximation.GrowthView, approximation.TimeView),
}
