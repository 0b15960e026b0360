import gc
import weakref

import numpy as np
import pytest

from kernelviz import KernelvizError
from kernelviz.engine.cache import Cache
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.requests import Request

MEGABYTE = 2**20


def block(number):
    return np.full(MEGABYTE, number, np.uint8)


def test_the_bound_holds_and_the_least_recently_used_go_first():
    evaluator = Evaluator(Cache(5 * MEGABYTE))
    requests = [Request(block, number) for number in range(20)]
    evaluator.cache.pin([requests[1]])
    for request in requests:
        evaluator.get(requests[0])
        evaluator.get(request)
        kept = [request for request in requests if request in evaluator.cache]
        assert len(kept) * MEGABYTE <= evaluator.cache.size <= 5 * MEGABYTE
    assert kept[:2] == requests[:2] and kept[2:] == requests[-len(kept) + 2 :]


def test_a_shared_array_counts_once():
    evaluator = Evaluator()
    evaluator.get(Request(block, 0).part("T"))
    assert MEGABYTE <= evaluator.cache.size < 1.1 * MEGABYTE


def test_a_failure_is_remembered():
    calls, evaluator = [], Evaluator()

    def failing():
        calls.append(1)
        raise KernelvizError("No.")

    for request in (Request(failing), Request(str, Request(failing))):
        with pytest.raises(KernelvizError, match="No"):
            evaluator.get(request)
    assert len(calls) == 1


@pytest.mark.parametrize("holder", ["work", "caller"])
def test_a_remembered_failure_keeps_no_local_alive(holder):
    evaluator, references = Evaluator(), {}

    def failing():
        references["work"] = weakref.ref(array := block(1))
        try:
            float(array)
        except TypeError as error:
            raise KernelvizError("No.") from error

    def caller():
        references["caller"] = weakref.ref(array := block(2))
        with pytest.raises(KernelvizError, match="No"):
            array += evaluator.get(Request(failing))

    caller()
    gc.collect()
    assert references[holder]() is None


@pytest.mark.parametrize("wrapped", [lambda value: value, lambda value: (0, (value,))])
def test_equal_arguments_of_other_types_are_kept_apart(wrapped):
    evaluator, values = Evaluator(), [wrapped(one) for one in (1, 1.0, True)]
    assert [evaluator.get(Request(repr, value)) for value in values] == list(map(repr, values))
