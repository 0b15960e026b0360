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
    "Training": (networks.TrainingView, networks.DriftView, networks.ModeDecayView),
    "Attention": (
        attention.SoftmaxView,
        attention.AsRBFView,
        attention.AttentionSpectrumView,
        attention.WideLayerView,
    ),
    "Your kernel": (attention.SwappedView, attention.OutputView),
    "Efficient": (efficient.AttentionErrorView, efficient.AttentionTimeView),
    "Transformer": (transformer.SentenceView, transformer.QueriesView),
    "Meaning": (meaning.ContextView, meaning.LayersView),
    "Few-shot": (learning.FewShotView, learning.TextView),
    "Metric": (learning.BeforeView, learning.AfterView),
    "Graphs": (graphs.ColoursView, graphs.TwinsView),
}
