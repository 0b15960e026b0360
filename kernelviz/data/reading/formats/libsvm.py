"""Reads LIBSVM's sparse text: any labels, then index:value pairs."""

import io
import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.formats.cells import text_cells
from kernelviz.data.reading.limits import MAX_COLUMNS, check_shape
from kernelviz.errors import KernelvizError
from kernelviz.kernels.parameters import number_text
from kernelviz.progress import checkpoint

_LABEL, _ITEM = "label", "item"
_LINE = re.compile(r"((?:[-+\d.,eE]+(?:\s+|$))*)(?:qid:\d+\s*)?((?:\d+:[^\s:,;]+(?:\s+|$))*)")
_LABELS = re.compile(rb"^[^:#]*[^\s:#](?=\s+[^\s:]+:)")
_MOST_CLASSES = 30


class _Lines(io.BytesIO):
    """As scikit-learn wants them: labels joined by commas, and no “0:?” before a kernel's row."""

    number = 0

    def __iter__(self) -> Iterator[bytes]:
        while line := self.readline():
            self.number += 1
            checkpoint()
            if not (self.number == 1 and re.fullmatch(rb"(?:[0-9]+\s+){3}", line)):  # the sizes
                line = _LABELS.sub(lambda found: re.sub(rb"[ ,]+", b",", found[0].strip()), line)
                yield line.replace(b" 0:? ", b" ")


def is_libsvm(sample: str) -> bool:
    lines = [text for line in sample.split("\n") if (text := line.partition("#")[0].strip())][:20]
    found = [match for line in lines if (match := _LINE.fullmatch(line))]
    rows = [[pair.split(":") for pair in match[2].split()] for match in found]
    pairs, longest = [pair for row in rows for pair in row], max(map(len, rows), default=0)
    if len(found) <= 0.8 * len(lines) or not pairs:
        return False
    if not all(int(index[:9]) < 60 and re.fullmatch("[0-5][0-9]", value) for index, value in pairs):
        return longest > 1 or all(match[1] for match in found)
    # "3 10:30" is a number and a time of day. Indices rise, and have no leading zeros.
    rise = all(int(a[0]) < int(b[0]) for row in rows for a, b in pairwise(row))
    is_early = longest > 1 and (
        min(int(at) for at, _ in pairs) <= 1 or len(set(map(len, rows))) > 1
    )
    is_signed = any(match[1].startswith(("-1", "+1")) for match in found)
    return rise and (is_early or is_signed) and not any(re.match("0.", at) for at, _ in pairs)


def read_libsvm(data: bytes, reading: Reading) -> list[RawColumn]:
    from sklearn.datasets import load_svmlight_file as load

    reading.found["decimal"], lines = ".", _Lines(data)
    try:
        matrix, labels, queries = load(lines, multilabel=True, zero_based=True, query_id=True)
    except (ValueError, OverflowError) as error:
        too_large = f"an index asks for too many columns; the limit is {MAX_COLUMNS:,}."
        reason = too_large if isinstance(error, OverflowError) else str(error)[:100]
        raise KernelvizError(f"on line {lines.number:,}: {reason}") from None
    if not matrix.nnz:
        raise KernelvizError("it has no index:value pairs.")
    # A second file may happen to leave out the last columns of the first.
    known = dict(reading.options.kinds) if reading.options.ignore_absent else {}
    expected = [int(name[1:]) for name in known if re.fullmatch(r"x[0-9]{1,9}", name)]
    first, last = min(1, matrix.indices.min(), *expected), max([matrix.shape[1] - 1, *expected])
    check_shape(len(labels), last + 1 - first)
    matrix.resize((len(labels), last + 1))
    values = matrix.T.toarray()
    columns = [RawColumn(f"x{index}", values[index]) for index in range(first, last + 1)]
    if first == 0 and _ITEM in known:
        del columns[0]
    elif first == 0 and _is_precomputed(values):
        reading.note("This is a precomputed kernel: “0:” is the row's number, and the rest is K.")
        columns[0] = RawColumn(_ITEM, text_cells(f"x{n:.0f}" for n in values[0]), "text", "id")
    if len(queries) == len(labels):
        columns.append(RawColumn("qid", queries.astype(float), role="id"))
    return [*columns, _label_column(labels, reading)] if any(labels) else columns


def _is_precomputed(values: np.ndarray) -> bool:
    """Each row has a number of its own, and the entries at those numbers are symmetric."""
    serials = values[0]
    if not 1 < len(set(serials) & set(range(1, len(values)))) == len(serials):
        return False
    square = values[serials.astype(int)]
    return np.allclose(square, square.T, atol=1e-3 * np.abs(square).max())


def _label_column(labels: list[tuple[float, ...]], reading: Reading) -> RawColumn:
    if max(map(len, labels)) > 1:
        reading.note("Some rows have several labels. Each combination counts as one class.")
        cells = text_cells(",".join(map(number_text, each)) for each in labels)
        return RawColumn(_LABEL, cells, "category", "target")
    numbers = np.array([each[0] if each else np.nan for each in labels])
    distinct = np.unique(numbers[np.isfinite(numbers)])
    most = min(_MOST_CLASSES, max(2, len(labels) / 2))
    are_classes = not (distinct % 1).any() and len(distinct) <= most
    if are_classes and len(distinct) > 2 and _LABEL not in dict(reading.options.kinds):
        text = f"The labels are {len(distinct)} whole numbers, so they were read as classes."
        reading.note(text, "Read as numbers", kinds=(*reading.options.kinds, (_LABEL, "number")))
    return RawColumn(_LABEL, numbers, "category" if are_classes else "number", "target")
