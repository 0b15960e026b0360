"""What other systems do differently, acted out on this one."""

import errno
import io
import sys

import pytest

from kernelviz import cli, qt_loading, system_libraries
from kernelviz.errors import KernelvizError
from kernelviz.extras import install_advice


@pytest.fixture
def table(tmp_path):
    (tmp_path / "t.csv").write_text("σ,長さ\n1,2\n2,5\n4,3\n", encoding="utf-8")
    return str(tmp_path / "t.csv")


def test_redirected_output_keeps_every_letter_under_a_windows_code_page(table, monkeypatch):
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(written := io.BytesIO(), "cp1252"))
    assert cli.main(["inspect", table]) == 0
    assert "長さ" in written.getvalue().decode() and "σ" in written.getvalue().decode()


def test_a_command_runs_without_streams_as_under_pythonw(table, tmp_path, monkeypatch):
    for name in ("sys.stdout", "sys.stderr"):
        monkeypatch.setattr(name, None)
    assert cli.main(["export", table, "--what", "gram", "-o", str(tmp_path / "g.csv")]) == 0
    assert (tmp_path / "g.csv").is_file() and cli.main(["inspect", "absent.csv"]) == 2


def test_a_closed_pipe_is_no_error_though_windows_calls_it_one(table, tmp_path, monkeypatch):
    class Closed(io.FileIO):
        def write(self, _):
            raise OSError(errno.EINVAL, "Invalid argument")

    closed = io.TextIOWrapper(Closed(tmp_path / "pipe", "w"), write_through=True)
    with monkeypatch.context() as patch:
        patch.setattr("sys.stdout", closed)
        assert cli.main(["inspect", table]) == 0
    monkeypatch.setitem(cli.COMMANDS, "inspect", Closed(tmp_path / "other", "w").write)
    with pytest.raises(OSError, match="Invalid argument"):
        cli.main(["inspect", table])


def test_the_install_advice_has_no_quotes_that_cmd_would_keep(monkeypatch):
    monkeypatch.setattr("sys.executable", r"C:\Program Files\Python\python.exe")
    assert install_advice("bio").endswith(f'"{sys.executable}" -m pip install ".[bio]"')


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux leaves these to the system.")
def test_the_missing_library_is_named_before_qt_aborts(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(qt_loading, "_has_application", lambda: False)
    monkeypatch.setattr(
        system_libraries, "can_load", lambda name: "icccm" not in name and "libqxcb" not in name
    )
    with pytest.raises(KernelvizError, match=r"lacks libxcb-icccm\.so\.4\. .*libxcb-icccm4$"):
        qt_loading.require_qt(for_window=True)
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    qt_loading.require_qt(for_window=True)
