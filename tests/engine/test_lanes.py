import threading
from queue import SimpleQueue

import pytest

from kernelviz.engine import lanes
from kernelviz.engine.cache import Cache
from kernelviz.engine.lanes import LiveLane, Order, Task, TaskLane
from kernelviz.engine.requests import Request
from kernelviz.progress import Cancelled, checkpoint

PATIENCE = 20


class Gate:
    """Work that waits to be let through, and then meets a checkpoint."""

    def __init__(self):
        self.entered, self.opened, self.runs = threading.Event(), threading.Event(), 0

    def work(self):
        self.runs += 1
        self.entered.set()
        self.opened.wait(PATIENCE)
        checkpoint()
        return "through"


@pytest.fixture
def start(monkeypatch):
    monkeypatch.setattr(lanes, "_PREVIEW_SECONDS", PATIENCE)
    started, delivered = [], SimpleQueue()

    def start(kind):
        cache = [Cache()] if kind is LiveLane else []
        started.append(kind(*cache, lambda *outcome: delivered.put(outcome)))
        return started[-1], lambda: delivered.get(timeout=PATIENCE)

    yield start
    for lane in started:
        lane.stop()


def order(name, request=None, is_preview=False):
    return Order(name, (request or Request(str, name),), is_preview)


def answer(results):
    return results[results.needs[0]]


def interrupt(lane, gate, first, *later):
    lane.submit(first)
    assert gate.entered.wait(PATIENCE)
    for job in later:
        lane.submit(job)
    gate.opened.set()


def test_the_newest_edit_wins(start):
    (lane, receive), gate = start(LiveLane), Gate()
    interrupt(lane, gate, [order("old", Request(gate.work))], [order("between")], [order("new")])
    assert answer(receive()[1]) == "new"


def test_a_preview_finishes_and_its_refinement_is_dropped(start):
    (lane, receive), gate = start(LiveLane), Gate()
    job = [order("preview", Request(gate.work), is_preview=True), order("refinement")]
    interrupt(lane, gate, job, [order("new")])
    delivered = [receive()[1] for _ in range(2)]
    assert [(answer(r), r.is_final) for r in delivered] == [("through", False), ("new", True)]


def test_work_that_the_newer_edit_needs_is_not_restarted(start):
    (lane, receive), gate = start(LiveLane), Gate()
    old, new = (Request(str.center, Request(gate.work), width) for width in (8, 9))
    interrupt(lane, gate, [order("old", old)], [order("new", new)])
    assert answer(receive()[1]) == " through " and gate.runs == 1


def test_one_failing_need_leaves_the_others(start):
    lane, receive = start(LiveLane)
    bad, good = Request(int, "x"), Request(int, "2")
    lane.submit([Order(None, (bad, None, good))])
    results = receive()[1]
    assert results[good] == 2 and results.get(bad) is None and len(results.errors()) == 1


def test_reading_a_failure_leaves_no_frames_on_the_shared_error():
    shared = ValueError("shared")
    with pytest.raises(ValueError, match="shared"):
        answer(lanes.Results((Request(int),), [shared]))
    assert shared.__traceback__ is None


def test_a_cancelled_task_makes_way_for_the_next(start):
    (lane, receive), gate = start(TaskLane), Gate()
    task = Task("slow", gate.work)
    lane.submit(task)
    lane.submit(Task("quick", lambda: 1))
    assert gate.entered.wait(PATIENCE)
    task.is_cancelled = True
    gate.opened.set()
    assert isinstance(receive()[1], Cancelled) and receive()[1] == 1


@pytest.mark.parametrize(
    ("kind", "job"), [(LiveLane, [order("any")]), (TaskLane, Task("any", int))]
)
def test_a_lane_outlives_a_fault_in_its_receiver(kind, job, caplog):
    calls = SimpleQueue()

    def receive(*outcome):
        calls.put(outcome)
        raise ValueError("broken receiver")

    lane = kind(receive) if kind is TaskLane else kind(Cache(), receive)
    for _ in range(2):
        lane.submit(job)
        calls.get(timeout=PATIENCE)
    lane.stop()
    assert caplog.text.count("ValueError: broken receiver") == 2


def test_stopping_drops_endless_work(start):
    lane, entered, dropped = start(LiveLane)[0], threading.Event(), threading.Event()

    def endless():
        try:
            entered.set()
            while True:
                checkpoint()
        finally:
            dropped.set()

    lane.submit([order("endless", Request(endless))])
    assert entered.wait(PATIENCE)
    lane.stop()
    assert dropped.is_set()
