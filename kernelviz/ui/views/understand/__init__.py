"""The views of the Understand page. Each section answers one question."""

from kernelviz.ui.views.kpca import KernelPCAView
from kernelviz.ui.views.understand.axes import AcrossDriversView, UpDriversView
from kernelviz.ui.views.understand.differences import TraitsView, WitnessView
from kernelviz.ui.views.understand.effects import EffectsView, ImportanceView
from kernelviz.ui.views.understand.experiments import ExperimentsView, ProfilesView
from kernelviz.ui.views.understand.groups import GroupedGramView, GroupedRowsView, GroupsView
from kernelviz.ui.views.understand.pairs import PairView
from kernelviz.ui.views.understand.prediction import ContributionsView, InfluenceView
from kernelviz.ui.views.understand.relations import RelatedPairView, RelationsView
from kernelviz.ui.views.understand.thresholds import (
    CalibrationView,
    OutcomesView,
    PrecisionRecallView,
    ThresholdView,
)

SECTIONS = {
    "Effects": (EffectsView, ImportanceView, PairView),
    "Why": (ContributionsView, KernelPCAView, InfluenceView),
    "Axes": (KernelPCAView, AcrossDriversView, UpDriversView),
    "Groups": (GroupsView, GroupedRowsView, GroupedGramView),
    "Differences": (TraitsView, KernelPCAView, WitnessView),
    "Related": (RelationsView, RelatedPairView),
    "Threshold": (ThresholdView, OutcomesView, PrecisionRecallView, CalibrationView),
    "Next": (ExperimentsView, ProfilesView),
}
