"""The views of the Neural page."""

from kernelviz.ui.views.neural import (
    attention,
    efficient,
    graphs,
    learning,
    meaning,
    networks,
    training,
    transformer,
)
from kernelviz.ui.views.neural.theorems import THEOREMS as THEOREMS

SECTIONS = {
    "Width": (networks.AngleView, networks.TangentView, networks.ConvergenceView),
    "Training": (training.TrainingView, training.LossView, training.ModesView),
    "Limits": (training.WeightDecayView, training.DriftView, attention.WideLayerView),
    "Attention": (attention.SoftmaxView, attention.AsRBFView),
    "Your kernel": (attention.SwappedView, attention.OutputView, attention.AttentionSpectrumView),
    "Efficient": (efficient.AttentionErrorView, efficient.AttentionTimeView),
    "Transformer": (transformer.SentenceView, transformer.HeadsView, transformer.QueriesView),
    "Meaning": (meaning.ContextView, meaning.LayersView),
    "Few-shot": (learning.FewShotView, learning.TextView),
    "Metric": (learning.BeforeView, learning.AfterView),
    "Graphs": (graphs.ColoursView, graphs.TwinsView),
}
