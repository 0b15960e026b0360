"""kernelviz: build kernels, and see what they do. Importing it does not import Qt."""

from kernelviz.quick_imports import collector_paused as _collector_paused

with _collector_paused():
    from kernelviz.api import (
        explore,
        fit_gp,
        fit_kpca,
        fit_logistic,
        fit_ridge,
        fit_svm,
        fit_table,
        read_table,
        search,
        spectrum,
    )
    from kernelviz.api.comparing import cluster, fit_discriminant, hsic, mmd, traits
    from kernelviz.api.graphs import read_graphs
    from kernelviz.api.language import attention, embed
    from kernelviz.api.learning import learn
    from kernelviz.api.theory import find_counterexample, mercer, random_features
    from kernelviz.errors import KernelvizError
    from kernelviz.kernels.base import Kernel
    from kernelviz.kernels.basis_functions import FourierBasis as fourier_basis
    from kernelviz.kernels.basis_functions import PolynomialBasis as poly_basis
    from kernelviz.kernels.basis_functions import RadialBasis as rbf_basis
    from kernelviz.kernels.basis_functions import SigmoidBasis as sigmoid_basis
    from kernelviz.kernels.changepoint import ChangePoint as changepoint
    from kernelviz.kernels.columnwise import Additive as additive
    from kernelviz.kernels.columnwise import Laplacian as laplacian
    from kernelviz.kernels.coregion import Coregion as coregion
    from kernelviz.kernels.dot_product import Brownian as brownian
    from kernelviz.kernels.dot_product import Constant as constant
    from kernelviz.kernels.dot_product import Linear as linear
    from kernelviz.kernels.dot_product import Polynomial as poly
    from kernelviz.kernels.dot_product import Sigmoid as sigmoid
    from kernelviz.kernels.from_sklearn import from_sklearn
    from kernelviz.kernels.functions import from_function
    from kernelviz.kernels.gibbs import Gibbs as gibbs
    from kernelviz.kernels.histograms import ChiSquared as chi2
    from kernelviz.kernels.histograms import Tanimoto as tanimoto
    from kernelviz.kernels.interactions import Interactions as interactions
    from kernelviz.kernels.items.graphs import RandomWalk as random_walk
    from kernelviz.kernels.items.graphs import ShortestPath as shortest_path
    from kernelviz.kernels.items.graphs import WeisfeilerLehman as wl
    from kernelviz.kernels.items.matrices import DistanceDot as distance_dot
    from kernelviz.kernels.items.matrices import DistanceRBF as distance_rbf
    from kernelviz.kernels.items.matrices import Matrix as matrix
    from kernelviz.kernels.items.series import Alignment as alignment
    from kernelviz.kernels.items.sets import Intersection as intersection
    from kernelviz.kernels.items.sets import Jaccard as jaccard
    from kernelviz.kernels.items.sets import Match as match
    from kernelviz.kernels.items.strings import Mismatch as mismatch
    from kernelviz.kernels.items.strings import NGram as ngram
    from kernelviz.kernels.items.subsequence import Subsequence as subsequence
    from kernelviz.kernels.learned_maps import Directions as directions
    from kernelviz.kernels.learned_maps import Stretch as stretch
    from kernelviz.kernels.networks import NNGP as nngp
    from kernelviz.kernels.networks import NTK as ntk
    from kernelviz.kernels.noise import White as white
    from kernelviz.kernels.parameters import fixed
    from kernelviz.kernels.radial_shapes import GammaExponential as gamma_exp
    from kernelviz.kernels.radial_shapes import Wendland as wendland
    from kernelviz.kernels.sphere import GreatCircle as great_circle
    from kernelviz.kernels.stationary import RBF as rbf
    from kernelviz.kernels.stationary import Matern as matern
    from kernelviz.kernels.stationary import Periodic as periodic
    from kernelviz.kernels.stationary import RationalQuadratic as rq
    from kernelviz.kernels.text import parse
    from kernelviz.kernels.user_defined import Custom as custom
    from kernelviz.kernels.user_defined import Warp as warp
    from kernelviz.kernels.waves import Cosine as cosine
    from kernelviz.kernels.waves import SpectralMixture as spectral_mixture
    from kernelviz.kernels.wrappers import Exp as exp
    from kernelviz.kernels.wrappers import Mute as mute
    from kernelviz.kernels.wrappers import Normalize as normalize
    from kernelviz.version import VERSION

__version__ = VERSION

__all__ = [
    "Kernel",
    "KernelvizError",
    "additive",
    "alignment",
    "attention",
    "brownian",
    "changepoint",
    "chi2",
    "cluster",
    "constant",
    "coregion",
    "cosine",
    "custom",
    "directions",
    "distance_dot",
    "distance_rbf",
    "embed",
    "exp",
    "explore",
    "find_counterexample",
    "fit_discriminant",
    "fit_gp",
    "fit_kpca",
    "fit_logistic",
    "fit_ridge",
    "fit_svm",
    "fit_table",
    "fixed",
    "fourier_basis",
    "from_function",
    "from_sklearn",
    "gamma_exp",
    "gibbs",
    "great_circle",
    "hsic",
    "interactions",
    "intersection",
    "jaccard",
    "laplacian",
    "learn",
    "linear",
    "match",
    "matern",
    "matrix",
    "mercer",
    "mismatch",
    "mmd",
    "mute",
    "ngram",
    "nngp",
    "normalize",
    "ntk",
    "parse",
    "periodic",
    "poly",
    "poly_basis",
    "random_features",
    "random_walk",
    "rbf",
    "rbf_basis",
    "read_graphs",
    "read_table",
    "rq",
    "search",
    "shortest_path",
    "sigmoid",
    "sigmoid_basis",
    "spectral_mixture",
    "spectrum",
    "stretch",
    "subsequence",
    "tanimoto",
    "traits",
    "warp",
    "wendland",
    "white",
    "wl",
]
