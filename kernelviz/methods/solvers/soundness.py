"""Whether a low-rank approximation of a kernel can be trusted."""

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.items.matrices import MatrixBlock
from kernelviz.kernels.points import Points
from kernelviz.kernels.tree import walk


def _unproved(kernel: Kernel) -> list[Kernel]:
    return [node for _, node in walk(kernel, muted=False) if node.flaw()]


def can_approximate(kernel: Kernel, points: Points) -> bool:
    """It is valid by construction, or would be but for given matrices that prove to be PSD."""
    return all(
        isinstance(each, MatrixBlock) and each.is_psd_on(points) for each in _unproved(kernel)
    )


def require_approximable(kernel: Kernel, points: Points) -> None:
    if can_approximate(kernel, points):
        return
    if all(isinstance(each, MatrixBlock) for each in _unproved(kernel)):
        raise KernelvizError(
            'This matrix is not PSD, so a low-rank approximation is unsound. Give it repair="clip".'
        )
    raise KernelvizError(
        "A low-rank approximation is sound only for a kernel that is valid by construction."
    )
