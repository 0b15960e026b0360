"""The views of the Explore page, in the order of its grid."""

from kernelviz.ui.views.fit import FitView
from kernelviz.ui.views.gram import GramView
from kernelviz.ui.views.kpca import KernelPCAView
from kernelviz.ui.views.spectrum import SpectrumView

EXPLORE_VIEWS = (GramView, SpectrumView, FitView, KernelPCAView)

SECTIONS = {"Explore": EXPLORE_VIEWS}
