"""Errors that say which part of a kernel, or which field of a part, is at fault."""

from typing import Any

from kernelviz.errors import KernelvizError


class FieldError(KernelvizError):
    """The value given for `field` is refused. The message is the field's name, then `problem`."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(field, problem)
        self.field = field

    def __str__(self) -> str:
        return " ".join(self.args)


class EvaluationError(KernelvizError):
    """The node at `path` below `root` has no usable value, or refuses its columns.

    `offer` is a label and a mended kernel that can replace `root`. `rows` are those of the table
    on which it can have no value, whatever its parameters.
    """

    def __init__(
        self,
        message: str,
        path: tuple[int, ...] = (),
        offer: tuple[str, Any] | None = None,
        root: object = None,
        rows: tuple[int, ...] = (),
    ) -> None:
        super().__init__(message)
        self.path, self.offer, self.root, self.rows = path, offer, root, rows


def located(error: KernelvizError, node: Any) -> KernelvizError:
    """`error`, which arose in `node` or in one of its children, with its path from `node`."""
    if type(error) is KernelvizError or isinstance(error, FieldError):
        return EvaluationError(str(error), root=node)
    if not isinstance(error, EvaluationError) or error.root is node:
        return error
    for place, child in enumerate(node.children):
        if child is error.root:
            parts, offer = list(node.children), None
            if error.offer:
                label, parts[place] = error.offer
                offer = label, node.with_children(parts)
            return EvaluationError(str(error), (place, *error.path), offer, node, error.rows)
    return EvaluationError(str(error), root=node)
