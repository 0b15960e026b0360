"""Tables whose scores on random rows are far too good, and what must be said of each."""

import numpy as np


def _noise(rows, columns, seed=0):
    values = np.random.default_rng(seed).normal(size=(columns, rows)).round(4)
    return dict(zip("abcdefgh", values, strict=False))


def copies():
    return {
        name: np.tile(each, 3)
        for name, each in (_noise(40, 4) | {"y": _noise(40, 1, 1)["a"]}).items()
    }


def patients(ids=None, name="patient", count=30):
    """Several visits each. The diagnosis is a toss of a coin."""
    who, jitter = np.arange(150) * count // 150, _noise(150, 5, 1)
    measured = {key: each[who] + jitter[key] / 20 for key, each in _noise(30, 5).items()}
    ids = np.array([f"P{n}" for n in range(30)]) if ids is None else ids
    sick = np.random.default_rng(2).permutation(30) % 2
    return {name: ids[who], **measured, "y": np.array(["well", "ill"])[sick[who]]}


def mixes():
    """Each of 40 mixes at four ages, with no column that names the mix."""
    mix, age = np.repeat(np.arange(40), 4), np.tile([3.0, 7, 14, 28], 40)
    y = _noise(40, 1, 5)["a"][mix] + age / 50
    return {key: each[mix] for key, each in _noise(40, 4).items()} | {"age": age, "y": y}


def walk():
    return {"day": np.arange(120.0), "y": np.cumsum(_noise(120, 1)["a"])}


def shops():
    """Two series on the same dates."""
    days = np.repeat(np.arange(60).astype("m8[D]") + np.datetime64("2024-01-01"), 2)
    y = np.cumsum(_noise(120, 1)["a"].reshape(60, 2), axis=0) + np.array([0, 30])
    return {"date": days, "shop": np.tile(["north", "south"], 60), "y": y.ravel()}


def answers():
    """Each set of answers three times, though a few equal ones could be chance."""
    cells = np.tile(np.random.default_rng(0).integers(1, 6, (5, 100)), 3)
    return dict(zip("abcd", cells, strict=False)) | {"y": np.where(cells[4] > 3, "yes", "no")}


def two_leaks():
    table = _noise(80, 2)
    return {"a": table["a"], "k": 2 * table["b"], "e": np.exp(table["b"]), "y": table["b"]}


def leak():
    table = _noise(80, 3)
    return table | {"billed": np.exp(table["a"] * table["b"] / 2), "y": table["a"] * table["b"]}


def leaked_class():
    table = _noise(80, 3)
    is_lost = table["a"] * table["b"] > 0.3
    return table | {"letter": np.where(is_lost, "sent", "no"), "y": np.where(is_lost, "L", "K")}


def total():
    table = _noise(80, 5)
    return table | {"y": table["a"] + table["b"]}


CASES = {
    copies: "80 of the 120 are copies",
    patients: "share “patient”",
    mixes: "share “a”, “b”, “c” and “d”",
    walk: "along “day”",
    shops: "along “date”",
    answers: "of the 300 are copies",
    two_leaks: "“k” and “e” give the target away",
    leak: "“billed” gives the target away",
    leaked_class: "“letter” gives the target away",
    total: "“a” and “b” give the target away",
}


def honest(seed):
    table = _noise(150, 4, seed)
    rng = np.random.default_rng(seed + 99)
    y = np.sin(2 * table["a"]) + table["b"] + rng.normal(size=150) / 3
    others = {"site": rng.choice(list("NSEW"), 150), "age": rng.integers(20, 60, 150) * 1.0}
    return {"customer_id": rng.integers(50, size=150) * 1.0, **table, **others, "y": y}


def noise():
    return _noise(80, 3) | {"y": _noise(80, 1, 7)["a"]}


def rare():
    return _noise(200, 3) | {"y": np.where(np.arange(200) % 25, "fine", "fraud")}


def write(table, path):
    rows = [list(table), *zip(*table.values(), strict=True)]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return path
