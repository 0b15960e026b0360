from collections import Counter

import pytest
from numpy.testing import assert_allclose

import kernelviz as kv
from kernelviz.kernels import tree
from tests.random_kernels import random_kernel

ROOT = kv.parse("rbf() + linear() * exp(poly())")


@pytest.mark.parametrize(
    ("edit", "arguments", "expected"),
    [
        (tree.join, [(0,), kv.rq(), "add"], "rbf() + rq() + linear() * exp(poly())"),
        (tree.join, [(0,), kv.rq(), "multiply"], "rbf() * rq() + linear() * exp(poly())"),
        (tree.join, [(1,), kv.rq(), "replace"], "rbf() + rq()"),
        (tree.delete, [(1, 1, 0)], "rbf() + linear()"),
        (tree.move, [(0,), (1, 0), "add"], "(linear() + rbf()) * exp(poly())"),
        (tree.move, [(1, 0), (), "multiply"], "(rbf() + exp(poly())) * linear()"),
        (tree.move, [(1,), (1, 0), "add"], str(ROOT)),
        (tree.shift, [(0,), 1], "linear() * exp(poly()) + rbf()"),
        (tree.shift, [(0,), -1], str(ROOT)),
        (tree.duplicate, [(1, 0)], "rbf() + linear() * linear() * exp(poly())"),
        (tree.toggle_mute, [(1,)], "rbf() + mute(linear() * exp(poly()))"),
        (tree.unwrap, [(1, 1)], "rbf() + linear() * poly()"),
        (tree.set_value, [(0,), "sigma", 2], "rbf(sigma=2) + linear() * exp(poly())"),
    ],
)
def test_edits(edit, arguments, expected):
    assert str(edit(ROOT, *arguments)) == expected


def test_the_last_block_stays():
    with pytest.raises(kv.KernelvizError, match="at least one block"):
        tree.delete(kv.exp(kv.rbf()), (0,))


def test_flaws_point_at_the_step():
    assert list(tree.flaws(kv.parse("rbf() * sigmoid() + mute(-rbf()) - rq()"))) == [(0, 1), (2,)]


def leaves(root):
    return Counter(node for _, node in tree.walk(root) if not node.children)


@pytest.mark.parametrize("seed", range(8))
def test_no_move_loses_a_block(seed):
    root = random_kernel(seed)
    paths = [path for path, _ in tree.walk(root)]
    for source in paths:
        for target in paths:
            assert leaves(tree.move(root, source, target, "multiply")) == leaves(root)


@pytest.mark.parametrize(
    "text",
    [
        "rbf(sigma=[1, 2, 3])",
        "rbf(on=['dose mg', 'sex']) * linear(on=['age'])",
        """warp(rbf(on=['x2']), ["sin(age)", "col('dose mg') * age"])""",
    ],
)
def test_a_new_warp_changes_nothing(text):
    k, data = kv.parse(text), {"age": [1, 2, 4], "sex": list("fmf"), "dose mg": [0.5, 0.1, 0.2]}
    assert_allclose(kv.warp.around(k, list(data))(data), k(data))
