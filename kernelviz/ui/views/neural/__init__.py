"""The views of the Neural page."""

from kernelviz.ui.views.neural import attention, efficient, learning, networks, transformer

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
    "Transformer": (transformer.SentenceView, transformer.QueriesView, transformer.ContextView),
    "Few-shot": (learning.FewShotView, learning.TextView),
    "Metric": (learning.BeforeView, learning.AfterView),
}
