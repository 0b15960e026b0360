"""Small files, good and bad, and the answers to the file dialogs."""

import json

import numpy as np
from PySide6.QtWidgets import QFileDialog, QMessageBox

from tests.random_documents import AWKWARD
from tests.spectra import SPECTRA

_MOST_WRITTEN = 6


def _csv(columns, separator=","):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "\n".join(separator.join(f'"{_quoted(cell)}"' for cell in row) for row in rows)


def _quoted(cell):
    return str(cell).replace('"', '""')


def _texts(rng, rows):
    x1, x2, x3 = rng.normal(size=(3, rows)).round(3)
    label = np.where(x1 * x2 > 0, "A", "B")
    plane = {"x1": x1, "x2": x2, "class": label}
    days = np.datetime64("2020-01-01") + np.arange(rows) * np.timedelta64(9, "D")
    gappy = ["" if at % 7 == 3 else value for at, value in enumerate(x3)]
    words = ["".join(rng.choice(list("ACGT"), 12)) for _ in range(rows)]
    names = [f"p{at}" for at in range(rows)]
    distances = np.abs(x1[:, None] - x1).round(3)
    return {
        "plane.csv": _csv(plane),
        "semicolons.csv": _csv({**plane, "x3": x3}, ";").replace(".", ","),
        "series.csv": _csv({"day": days, "y": (np.sin(np.arange(rows) / 3) + 2 + x1 / 9).round(3)}),
        "mixed.tsv": _csv({"x1": x1, "x2": x2, "gaps": gappy, "kind": label, "y": x1 + x3}, "\t"),
        "awkward.csv": _csv(
            dict(zip(AWKWARD, (x1, x2, x3, rng.choice(AWKWARD, rows)), strict=False))
        ),
        "constant.csv": _csv({"x1": [1] * rows, "x2": [2] * rows, "class": label}),
        "extreme.csv": _csv({"x1": x1 * 1e150, "x2": x2 * 1e-150, "y": x3 * 1e12}),
        "strings.csv": _csv({"sequence": words, "class": label}),
        "matrix.csv": _csv({"name": names, **dict(zip(names, distances, strict=True))}),
        "heads.csv": _csv({"q1": x1, "q2": x2, "k1": x3, "k2": x1}),
        "spectra.csv": _csv(SPECTRA),
        "visits.csv": _csv({"patient": rng.choice(names[:9], rows), **plane, "train": x3 < 0.5}),
        "repeats.csv": _csv({name: np.repeat(each[:12], 3) for name, each in plane.items()}),
        "genes.tsv": _csv({"gene": names, **dict(zip("abcde", distances, strict=False))}, "\t"),
        "triangle.csv": "\n".join(
            ",".join([name, *map(str, distances[at, : at + 1])]) for at, name in enumerate(names)
        ),
        "records.jsonl": "\n".join(
            json.dumps({"x1": a, "x2": b, "kind": c}) for a, b, c in zip(x1, x2, label, strict=True)
        ),
        "three rows.csv": "x1,x2,class\n0,1,A\n1,0,B\n2,2,A",
        "one row.csv": "x1,x2\n1,2",
        "ragged.csv": 'a,b\n1,2,3\n4\n"5,6\n',
        "header.csv": "a,b,c\n",
        "empty.csv": "",
        "broken.json": '[{"a": 1}, {"a": ',
    }


class Folder:
    """The dialogs are answered from it: with one of its files, or with a new name."""

    def __init__(self, path, hand, seed):
        rng = np.random.default_rng(seed)
        self.path, self._hand = path, hand
        self.texts = _texts(rng, int(rng.integers(25, 50)))
        for name, text in self.texts.items():
            (path / name).write_text(text, encoding="utf-8")
        np.save(path / "array.npy", rng.normal(size=(30, 4)))
        damaged = ("noise.xlsx", "noise.parquet", "noise.kviz")
        for name in damaged:
            (path / name).write_bytes(rng.bytes(300))
        self.inputs = [path / name for name in (*self.texts, "array.npy", *damaged, "absent.csv")]
        self.next_name = None

    def answer_dialogs(self):
        QFileDialog.getOpenFileName = self._to_open
        QFileDialog.getSaveFileName = self._to_save
        QFileDialog.getExistingDirectory = lambda *_: str(self.path)
        QMessageBox.question = lambda *_: QMessageBox.StandardButton.Yes

    def any_input(self):
        path = self._hand.any_of([*self.inputs, *sorted(self.path.glob("written*.kviz"))])
        self._hand.note(path.name)
        return path

    def _to_open(self, *_):
        name, self.next_name = self.next_name, None
        return str(name or ("" if self._hand.chance(0.05) else self.any_input())), ""

    def _to_save(self, _parent, _title, _offered, kinds):
        hand, name, self.next_name = self._hand, self.next_name, None
        folder = self.path / "absent" if hand.chance(0.05) else self.path
        kind = hand.any_of(kinds.split(";;"))
        hand.note(kind)
        return str(name or folder / f"written{hand.random.randrange(_MOST_WRITTEN)}"), kind
