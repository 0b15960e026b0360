"""What a kernel is: blocks, the rules that combine them, and its text and formula forms."""

# Importing these registers their kernels, in the order of the palette.
from kernelviz.kernels import stationary, dot_product, wrappers, user_defined  # noqa: F401, I001
from kernelviz.kernels import waves, changepoint, gibbs, noise  # noqa: F401
from kernelviz.kernels import radial_shapes, histograms, sphere  # noqa: F401
from kernelviz.kernels import columnwise, interactions, coregion, learned_maps  # noqa: F401
from kernelviz.kernels import basis_functions, networks, functions  # noqa: F401
from kernelviz.kernels.items import strings, subsequence, sets, graphs, series, matrices  # noqa: F401
