"""No export destroys data."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from kernelviz.atomic import replacing
from kernelviz.cli import main

DATA = "a,b,y\n" + "".join(f"{n},{n * n % 7},{n % 5}.5\n" for n in range(20))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text(DATA)

    def run(words):
        return main(["export", *words.split()]), capsys.readouterr().err

    assert run("data.csv --what workspace -o w.kviz")[0] == 0
    return run


@pytest.mark.parametrize("what", ["scores", "gram", "eigenvalues", "code", "workspace"])
@pytest.mark.parametrize("source", ["data.csv", "w.kviz"])
@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_the_source_is_known_under_any_name(run, source, what, link):
    if link:
        link("data.csv", "same.csv")
    code, said = run(f"{source} --what {what} -o {'same' if link else 'data'}.csv")
    assert code == 2 and "Choose another name" in said
    assert Path("data.csv").read_text() == DATA


def test_a_source_that_has_changed_since_and_a_file_of_labels(run):
    Path("labels.csv").write_text("kind\n" + "a\nb\n" * 10)
    assert run("data.csv --labels labels.csv --what workspace -o w.kviz")[0] == 0
    Path("data.csv").write_text(f"row,{DATA}1,2,3\n")
    for name in ("data.csv", "labels.csv"):
        assert "is the data itself" in run(f"w.kviz --what scores -o {name}")[1]


@pytest.mark.parametrize("what", ["workspace", "code"])
def test_another_kind_of_file_is_not_replaced(run, what):
    Path("other.csv").write_text("p,q\n1,2\n")
    code, said = run(f"data.csv --what {what} -o other.csv")
    assert code == 2 and "another kind of file" in said
    assert Path("other.csv").read_text() == "p,q\n1,2\n"


def test_our_own_exports_are_replaced(run):
    for words in 2 * ["--what scores -o s.csv", "--what workspace -o w.kviz"]:
        assert run(f"data.csv {words}")[0] == 0


def test_a_scripts_data_takes_a_free_name_and_keeps_it(run):
    Path("k.data.csv").write_text("mine\n")
    for _ in range(2):
        assert "k.data-2.csv" in run("data.csv --what code -o k.py")[1]
    assert Path("k.data.csv").read_text() == "mine\n" and "k.data-2.csv" in Path("k.py").read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="It needs a limit on the size of files.")
@pytest.mark.parametrize("name", ["s.parquet", "s.csv"])
def test_a_failed_write_is_a_message_and_leaves_nothing(run, name):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        code, said = run(f"data.csv --what scores -o {name}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert code == 2 and "Cannot write" in said
    assert sorted(os.listdir()) == ["data.csv", "w.kviz"]


def test_the_draft_of_a_killed_process_goes_and_that_of_a_live_one_stays(run):
    killed = "from kernelviz.atomic import *\nwith replacing('a.csv'): os._exit(1)"
    root = str(Path(__file__).parents[2])
    subprocess.run([sys.executable, "-c", killed], env=os.environ | {"PYTHONPATH": root})
    (abandoned,) = Path().glob(".*.part")
    with replacing("b.csv"):
        assert run("data.csv --what scores -o s.csv")[0] == 0
        assert not abandoned.exists() and len([*Path().glob(".*.part")]) == 1
