import json
import socket
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import kernelviz as kv
from kernelviz.cli import main, searching
from kernelviz.data.holdout import Holdout
from kernelviz.document.opening import Choices, open_path
from kernelviz.export import export


@pytest.fixture
def path(tmp_path, monkeypatch):
    """A file with a cycle of 7. The search ends by a count, whatever the machine's speed."""
    monkeypatch.setattr(searching, "search", partial(searching.search, most_candidates=8))
    day = np.arange(70)
    y = 5 * np.sin(2 * np.pi * day / 7) + np.random.default_rng(0).normal(size=70) / 5
    np.savetxt(tmp_path / "a.csv", np.c_[day, y], delimiter=",", header="day,y", comments="")
    return tmp_path / "a.csv"


def facts(capsys, path, *options):
    assert main(["search", str(path), "--seconds", "1e6", "--json", *options]) == 0
    return json.loads(capsys.readouterr().out)


def test_periods_are_in_the_columns_own_units(path, capsys):
    assert main(["search", str(path), "--seconds", "1e6", "--scale", "standard"]) == 0
    first, kernel = capsys.readouterr().out.splitlines()[1:3]
    assert first.endswith("  a cycle of 7.00 in day")
    assert "periodic" in str(kv.parse(kernel.split(", noise")[0]))


def test_held_out_rows_stay_unseen(path, capsys):
    document = open_path(path, Choices())
    held = replace(document.preparation, holdout=Holdout(last=20))
    export("workspace", replace(document, preparation=held), path.with_suffix(".kviz"))
    found = facts(capsys, path.with_suffix(".kviz"))
    assert found["rows"] == 50
    assert "The search did not see the 20 rows held out." in found["notes"]


@pytest.fixture
def cluster(tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path),
    ) as cluster:
        yield cluster


def test_a_cluster_gives_the_same_list(path, capsys, cluster):
    assert facts(capsys, path, "--scheduler", cluster.scheduler_address) == facts(capsys, path)
    assert cluster.workers[0].state.executed_count == 8


def test_a_scheduler_that_goes_away_is_named_as_the_cause(path, capsys, monkeypatch, cluster):
    leaving = partial(searching.search, most_candidates=400, report=lambda _: cluster.close())
    monkeypatch.setattr(searching, "search", leaving)
    address = cluster.scheduler_address
    assert main(["search", str(path), "--seconds", "60", "--scheduler", address]) == 2
    said = capsys.readouterr().err
    assert f"“{address}” went away" in said and "Traceback" not in said


def test_a_scheduler_that_does_not_answer(path, capsys, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(searching, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert main(["search", str(path), "--scheduler", address]) == 2
    assert f"Cannot reach a Dask scheduler at “{address}”" in capsys.readouterr().err


def test_a_scheduler_without_dask(path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert main(["search", str(path), "--scheduler", "unused"]) == 2
    assert ".[cluster]" in capsys.readouterr().err
