"""The views of the Theory page."""

from kernelviz.ui.views.theory import (
    approximation,
    bases,
    mercer,
    pca,
    representer,
    rkhs,
    trick,
    validity,
)

SECTIONS = {
    "Bases": (bases.FunctionsView, bases.WeightsView, bases.BuiltFitView),
    "Trick": (trick.TwoRowsView, trick.PickView, trick.GrowthView),
    "Lift": (trick.LiftView, trick.TaylorView),
    "Validity": (
        validity.FormView,
        validity.DerivationView,
        validity.CounterView,
        validity.RepairView,
    ),
    "Mercer": (mercer.EigenfunctionsView, mercer.ValuesView, mercer.RebuiltView, mercer.DecayView),
    "RKHS": (rkhs.BumpsView, rkhs.ReproducingView, rkhs.TwoKernelsView, rkhs.TwoMapsView),
    "Representer": (
        representer.TermsView,
        representer.TradeView,
        representer.DescentsView,
        representer.RestartsView,
    ),
    "PCA steps": (pca.CentringView, pca.VectorsView, pca.NewPointView, pca.ProjectedView),
    "Approximation": (
        approximation.ApproximateGramView,
        approximation.BothFitsView,
        approximation.ErrorView,
    ),
    "Cost": (approximation.TimeView, approximation.MemoryView),
}
