import threading

import pytest

from kernelviz import parallel
from kernelviz.progress import Cancelled, checkpoint, watched


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setattr(parallel, "core_count", lambda: 2)


def test_the_earliest_items_error_is_raised_though_a_later_one_fails_first():
    has_failed = threading.Event()

    def work(item):
        if item == 1:
            has_failed.set()
            raise ValueError("second")
        assert has_failed.wait(10)
        for _ in range(10_000):
            checkpoint()
        raise ValueError("first")

    for _ in range(20):
        has_failed.clear()
        with pytest.raises(ValueError, match="first"):
            parallel.parallel_map(work, range(4))


def test_cancelling_stops_every_thread():
    def cancel(*_):
        raise Cancelled

    def endless(_):
        while True:
            checkpoint()

    with pytest.raises(Cancelled), watched(cancel):
        parallel.parallel_map(endless, range(4))
