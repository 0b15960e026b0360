"""run.py's decisions, with every command that it would start replaced by a record of it."""

import importlib.util
import io
import subprocess
import sys
from pathlib import Path

import pytest

from kernelviz import system_libraries


class Machine:
    def __init__(self, run):
        self.run = run
        self.commands = []
        self.failing = None

    def succeeds(self, *command, quiet=False):
        line = " ".join(map(str, command))
        if not quiet:
            self.commands.append(line)
        if "-m venv" in line:
            self.run.PYTHON.parent.mkdir(parents=True, exist_ok=True)
            self.run.PYTHON.touch()
            (self.run.VENV / "pyvenv.cfg").touch()
        if command[0] == self.run.PYTHON and not self.run.PYTHON.exists():
            return False
        return not (self.failing and self.failing in line)

    def launch(self, command):
        self.launched = command
        return 7

    def start(self, *arguments):
        """The last word of each set-up command."""
        self.commands.clear()
        assert self.run.main(list(arguments)) == 7
        return [Path(command.split()[-1]).name or "." for command in self.commands]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    script = tmp_path / "run.py"
    script.write_bytes((Path(__file__).parents[1] / "run.py").read_bytes())
    (tmp_path / "pyproject.toml").write_text("first")
    spec = importlib.util.spec_from_file_location("run", script)
    run = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(run)
    machine = Machine(run)
    run.succeeds, run.launch = machine.succeeds, machine.launch
    run.system, run.has_font = lambda: vars(system_libraries), lambda: True
    monkeypatch.setattr(system_libraries, "can_load", lambda library: True)
    monkeypatch.chdir(tmp_path)
    return machine


@pytest.fixture
def bare_debian(machine, monkeypatch):
    machine.start()
    monkeypatch.setattr(system_libraries, "can_load", lambda library: library != "libEGL.so.1")
    machine.run.has_font = lambda: False
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr("os.geteuid", lambda: 1000, raising=False)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    monkeypatch.setenv("DEBIAN_FRONTEND", "noninteractive")
    return machine


INSTALL = "apt-get install -y --no-install-recommends libegl1 fonts-dejavu-core"


def test_installs_only_when_something_changed(machine, tmp_path):
    assert machine.start() == [".venv", "."]
    assert machine.start() == []
    assert machine.start("test") == [".[dev,bio,chem,models]"]
    assert machine.start() == machine.start("test") == []
    (tmp_path / "pyproject.toml").write_text("second")
    assert machine.start() == ["."]


def test_the_models_extra_is_installed_once_and_kept(machine, tmp_path):
    machine.start()
    machine.commands.clear()
    assert machine.run.main(["models"]) == machine.run.main(["models"]) == 0
    assert [command.split()[-1] for command in machine.commands] == [".[models]"]
    assert machine.start() == []
    (tmp_path / "pyproject.toml").write_text("second")
    assert machine.start() == [".[models]"]
    assert machine.start("test") == [".[dev,bio,chem,models]"]
    machine.commands.clear()
    assert machine.run.main(["models"]) == 0
    assert machine.commands == []


def test_an_extra_without_a_wheel_is_left_out_of_the_tests(machine, capsys):
    machine.failing = "models"
    assert machine.start("test")[2:] == [".[dev]", ".[bio]", ".[chem]", ".[models]"]
    assert "“models” cannot be installed" in capsys.readouterr().err
    assert machine.start("test") == []


def test_the_list_of_libraries_is_read_before_anything_is_installed():
    program = "import run; print(len(run.system()['QT_LIBRARIES']))"
    done = subprocess.run(
        [sys.executable, "-S", "-c", program], cwd=Path(__file__).parents[1], capture_output=True
    )
    assert int(done.stdout) == len(system_libraries.QT_LIBRARIES)


def test_arguments_are_passed_on(machine):
    machine.start("my file.csv", "--target", "y")
    assert machine.launched[-5:] == ["-m", "kernelviz", "my file.csv", "--target", "y"]
    machine.start("test", "-k", "ridge")
    assert machine.launched == [str(machine.run.PYTHON), "-m", "pytest", "-k", "ridge"]


def test_a_broken_environment_is_made_again(machine):
    machine.start()
    machine.run.PYTHON.unlink()
    assert machine.start() == [".venv", "."]


def test_a_failed_installation_is_tried_again(machine):
    machine.failing = "pip install"
    with pytest.raises(SystemExit, match="installation failed"):
        machine.start()
    machine.failing = None
    assert machine.start() == ["."]


def test_old_python(machine, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"3\.11 or newer"):
        patch.setattr(sys, "version_info", (3, 10, 9))
        machine.start()
    assert machine.commands == []


def test_root_gets_the_libraries(bare_debian, monkeypatch):
    monkeypatch.setattr("os.geteuid", lambda: 0)
    bare_debian.start()
    assert bare_debian.commands == ["apt-get update", INSTALL]
    assert bare_debian.start("inspect", "a.csv") == []


def test_without_a_terminal_the_command_is_only_shown(bare_debian, capsys):
    assert bare_debian.start() == []
    assert f"sudo {INSTALL}" in capsys.readouterr().err


@pytest.mark.parametrize(("answer", "last"), [("y\n", [f"sudo {INSTALL}"]), ("\n", [])])
def test_a_terminal_gets_the_offer(bare_debian, monkeypatch, answer, last):
    terminal = io.StringIO(answer)
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    bare_debian.start()
    assert bare_debian.commands[-1:] == last


def test_other_distributions_are_told_what_is_missing(bare_debian, monkeypatch, capsys):
    monkeypatch.setattr("shutil.which", lambda name: None)
    assert bare_debian.start() == []
    assert "libEGL.so.1, a font" in capsys.readouterr().err
