"""The views of the Neural page."""

from kernelviz.ui.views.neural import (
    attention,
    efficient,
    graphs,
    learning,
    meaning,
    networks,
    transformer,
)

SECTIONS = {
    "Width": (networks.TangentView, networks.CovarianceView, networks.ConvergenceView),
    "Training": (networks.TrainingView, networks.DriftView, networks.DecayView),
    "Attention": (
        attention.SoftmaxView,
        attention.AsRBFView,
        attention.SpectrumView,
        attention.WideLayerView,
    ),
    "Your kernel": (attention.SwappedView, attention.OutputView),
    "Efficient": (efficient.ErrorView, efficient.TimeView),
    "Transformer": (transformer.SentenceView, transformer.QueriesView),
    "Meaning": (meaning.ContextView, meaning.LayersView),
    "Few-shot": (learning.FewShotView, learning.TextView),
    "Metric": (learning.BeforeView, learning.AfterView),
    "Graphs": (graphs.ColoursView, graphs.TwinsView),
}
