"""Seeded random kernel trees."""

import numpy as np

import kernelviz as kv


def random_kernel(seed, columns=2, depth=3, valid=False):
    """A tree on the columns x1, x2, …; with `valid`, one that is valid by construction.

    It has a finite value wherever every coordinate lies between -3 and 3.
    """
    return _tree(np.random.default_rng(seed), columns, depth, valid)


def random_points(seed, rows, columns=2):
    return np.random.default_rng(seed).uniform(-2, 2, (rows, columns))


def _number(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _pick(rng, choices):
    return choices[rng.integers(len(choices))]


def _block(rng, columns, valid):
    on = None
    if rng.random() < 0.4:
        on = [f"x{place + 1}" for place in rng.permutation(columns)[: rng.integers(columns) + 1]]
    width = len(on) if on else columns

    def scale():
        scales = [_number(rng, 0.3, 4) for _ in range(width)]
        return scales if rng.random() < 0.3 else scales[0]

    bases = [
        lambda: kv.normalize(kv.poly_basis(2, on=on)),
        lambda: kv.rbf_basis(5, _number(rng, 0.5, 3), on=on),
        lambda: kv.fourier_basis(5, _number(rng, 0.5, 3), on=on),
        lambda: kv.warp(kv.rbf(), kv.sigmoid_basis(4, _number(rng, 0.5, 3), on=on)),
        lambda: kv.sigmoid_basis(3, on=on),
        lambda: kv.laplacian(scale(), on=on),
        lambda: kv.additive(scale(), scale(), on=on),
        lambda: kv.stretch(kv.rbf(scale(), on=on), ["x1"], [[-1, 0, 2]], [[0, rng.random(), 3]]),
        lambda: kv.directions(kv.matern(on=["direction 1"]), ["x1"], [[_number(rng, 0.5, 2)]]),
        lambda: kv.ntk(2, _pick(rng, ["relu", "erf"]), _number(rng, 0.5, 2), on=on),
        lambda: kv.nngp(1, _pick(rng, ["relu", "erf"]), bias_var=_number(rng, 0.1, 1), on=on),
    ]
    makers = [
        lambda: kv.rbf(scale(), on=on),
        lambda: kv.matern(scale(), _pick(rng, [0.5, 1.5, 2.5]), on=on),
        lambda: kv.rq(scale(), _number(rng, 0.2, 5), on=on),
        lambda: kv.periodic(scale(), scale(), on=on),
        lambda: kv.linear(_pick(rng, [0, rng.uniform(-1, 1)]), on=on),
        lambda: kv.poly(_pick(rng, [1, 2, 3]), rng.uniform(0, 2), _number(rng, 0.05, 0.5), on=on),
        lambda: kv.constant(_number(rng, 0.1, 3)),
        lambda: kv.brownian(-3, on=(on or ["x1"])[:2]),
        lambda: _pick(rng, bases)(),
    ]
    if not valid:
        formulas = ["exp(-r**3)", "1 / (1 + r)", "cos(x1 - z1)", "sin(x1) * z1 + dot / 9"]
        makers += [
            lambda: kv.sigmoid(_number(rng, 0.1, 2), rng.uniform(-1, 1), on=on),
            lambda: kv.poly(2, -1, 0.2, on=on),
            lambda: kv.custom(_pick(rng, formulas), on=on),
            lambda: kv.rbf(scale(), on=on) ** 0.5,
        ]
    return _pick(rng, makers)()


def _tree(rng, columns, depth, valid):
    if depth == 0 or rng.random() < 0.15:
        return _block(rng, columns, valid)

    def part(columns=columns, valid=valid):
        return _tree(rng, columns, depth - 1, valid)

    def warped():
        shapes = ["sin({0})", "{0} * {1} / 3", "{0}", "tanh({0} - {1})", "abs({0}) - 1"]
        formulas = [
            _pick(rng, shapes).format(*(f"x{n + 1}" for n in rng.integers(columns, size=2)))
            for _ in range(rng.integers(1, 6))
        ]
        return kv.warp(part(len(formulas)), formulas)

    makers = [
        lambda: part() + part(),
        lambda: part() * part(),
        lambda: part() + part() * part(),
        lambda: _number(rng, 0.1, 5) * part(),
        lambda: part() ** 2,
        lambda: kv.exp(kv.normalize(part(valid=True))),
        lambda: kv.normalize(part(valid=True)),
        lambda: kv.mute(part(valid=False)) + part(),
        lambda: part() * kv.mute(part(valid=False)),
        warped,
    ]
    if not valid:
        makers += [lambda: part() - part(), lambda: -part(), lambda: -0.5 * part()]
    return _pick(rng, makers)()


def with_rarer_block(seed, columns=2, valid=False):
    """A random tree, joined to one of the blocks beyond the common few."""
    rng = np.random.default_rng([seed, 1])
    sigma, waves = _number(rng, 0.3, 4), rng.uniform(0.5, 3, (3, 2))
    blocks = [
        0.1 * kv.white(),
        kv.cosine(sigma),
        kv.spectral_mixture(*waves),
        kv.gibbs(sigma, rng.uniform(-0.5, 0.5)),
        kv.changepoint(kv.rbf(sigma), kv.linear(), rng.uniform(-1, 1), 0.3),
        kv.wendland(sigma),
        kv.gamma_exp(sigma, rng.uniform(0.5, 1.9)),
        kv.tanimoto(),
        kv.interactions(kv.matern(sigma), _pick(rng, [1, 2, 3])),
        kv.great_circle(0.05, on=["x1", "x2"]) if columns > 1 else kv.rbf(),
        kv.warp(kv.chi2(), ["abs(x1)"]),
        kv.warp(kv.coregion(), ["floor(x1)"]),
        kv.rbf() if valid else kv.custom("exp(-a*r**p)", a=sigma, p=2.5),
    ]
    tree, block = random_kernel(seed, columns, 1, valid), blocks[seed % len(blocks)]
    return _pick(rng, [tree + block, tree * block, kv.normalize(block) + tree])
