"""The views of the Model page."""

from kernelviz.ui.views.fit import FitView
from kernelviz.ui.views.kpca import KernelPCAView
from kernelviz.ui.views.model.compare import DifferenceView, PinnedView, PresentView
from kernelviz.ui.views.model.components import ContourView, OutlierView, ScreeView
from kernelviz.ui.views.model.errors import PredictedView, ResidualView
from kernelviz.ui.views.model.forecasts import AutocorrelationView, BacktestView, ForecastView
from kernelviz.ui.views.model.parts import PartsView
from kernelviz.ui.views.model.pins import PinsView, SpectraView
from kernelviz.ui.views.model.preimages import DenoisingView, PickerView, PreimageView
from kernelviz.ui.views.model.scoreboard import ScoreboardView
from kernelviz.ui.views.model.spectra import PreparedSpectraView, RawSpectraView
from kernelviz.ui.views.model.suggestions import SuggestionsView
from kernelviz.ui.views.model.sweeps import PenaltyCurveView, ScoreMapView

SECTIONS = {
    "Fit": (FitView, ScoreboardView, PredictedView, ResidualView),
    "Forecast": (FitView, ForecastView, BacktestView, AutocorrelationView),
    "Bands": (RawSpectraView, ScoreboardView, PreparedSpectraView, OutlierView),
    "Tune": (PenaltyCurveView, ScoreMapView, PinsView, SpectraView),
    "Compare": (PinnedView, PresentView, DifferenceView, PinsView),
    "Suggest": (SuggestionsView, FitView, ScoreboardView),
    "Parts": (PartsView, FitView),
    "Outliers": (OutlierView, KernelPCAView, ScreeView, ContourView),
    "Pre-images": (DenoisingView, PickerView, PreimageView),
}
