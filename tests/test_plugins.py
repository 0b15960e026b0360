"""Plug-ins, in processes of their own: the example package, really installed, and broken ones."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "docs" / "example-plugin"
BLOCK = (EXAMPLE / "kernelviz_powered.py").read_text(encoding="utf-8")


def python(site, *arguments, status=0):
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(ROOT), str(site)])}
    done = subprocess.run(
        [sys.executable, "-X", "utf8", *map(str, arguments)],
        env=environment,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def test_the_manual_shows_the_example_package():
    page = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")
    assert BLOCK in page and len(BLOCK.splitlines()) < 20
    assert (EXAMPLE / "pyproject.toml").read_text(encoding="utf-8") in page


def test_the_example_package_installs_and_its_block_is_everywhere(tmp_path):
    site, data, saved = tmp_path / "site", tmp_path / "rows.csv", tmp_path / "saved.kviz"
    offline = "--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"
    python(site, "-m", "pip", "install", *offline, "--target", site, EXAMPLE)
    text = python(site, "-c", "import kernelviz as kv; print(kv.parse('powered()'))")
    assert text.strip() == "powered(sigma=1, gamma=1.5)"  # Its defaults may change later.
    ask = (
        "import kernelviz as kv; from kernelviz.plugins import plugin_of;"
        "k = kv.parse('powered(2, 1)'); print(k([0, 3])[0, 1], plugin_of(type(k)))"
    )
    value, origin = python(site, "-c", ask).split()
    assert float(value) == pytest.approx(np.exp(-1.5)) and origin == "kernelviz-powered"

    data.write_text("x,y\n" + "".join(f"{x},{np.sin(x / 4)}\n" for x in range(30)))
    export = "-m", "kernelviz", "export"
    python(site, *export, data, "--kernel", "powered(3, 1.25)", "--what", "workspace", "-o", saved)
    python(site, *export, saved, "--what", "code", "-o", tmp_path / "fit.py")
    ask = "import runpy, sys; print(runpy.run_path(sys.argv[1])['kernel'](*[np.eye(2)] * 2)[0, 1])"
    value = python(tmp_path, "-c", f"import numpy as np; {ask}", tmp_path / "fit.py")
    assert float(value.split()[-1]) == pytest.approx(np.exp(-((2**0.5 / 3) ** 1.25)))

    before = saved.read_bytes()
    refusal = python(tmp_path, *export, saved, "--what", "workspace", "-o", saved, status=2)
    assert "“powered”, from the plug-in “kernelviz-powered”" in refusal
    assert saved.read_bytes() == before


def test_a_broken_plug_in_is_named_and_leaves_nothing(tmp_path):
    def block(name):
        return BLOCK.replace('"powered"', repr(name))

    sources = {
        "a_half": block("half") + "import sound\nraise RuntimeError('no luck')",
        "b_thief": block("first") + block("rbf").replace("Powered", "Thief"),
        "c_quitter": "raise SystemExit(3)",
        "sound": block("sound"),
    }
    for name, source in sources.items():
        (tmp_path / f"{name}.py").write_text(source, encoding="utf-8")
        (folder := tmp_path / f"{name}-1.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        (folder / "entry_points.txt").write_text(f"[kernelviz.plugins]\nit = {name}\n")
    ask = """
import json, kernelviz as kv
from kernelviz.kernels.registry import by_name
from kernelviz.plugins import load_plugins, plugin_of, problems
load_plugins(), load_plugins()
added = {name: plugin_of(kind) for name, kind in by_name().items() if not hasattr(kv, name)}
del added["function"]  # Python makes it with from_function.
print(json.dumps([added, problems(), by_name()["rbf"] is kv.rbf]))
"""
    added, problems, is_ours = json.loads(python(tmp_path, "-c", ask))
    assert added == {"sound": "sound"} and is_ours
    assert [problem.split("“")[1].split("”")[0] for problem in problems] == list(sources)[:3]
    assert "no luck" in problems[0] and "“rbf”" in problems[1]
    assert "“c_quitter” was skipped" in python(
        tmp_path, "-m", "kernelviz", "report", "no", status=2
    )
