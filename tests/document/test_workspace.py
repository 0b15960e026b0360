import errno
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import fields
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest

import kernelviz as kv
from kernelviz import KernelvizError
from kernelviz.data.origin import ReadOptions
from kernelviz.data.table import Table
from kernelviz.document import lecture
from kernelviz.document.document import WindowLayout
from kernelviz.document.opening import Choices, open_path, open_sample, read_again
from kernelviz.document.workspace import MANIFEST, read_workspace, schema, write_workspace
from kernelviz.engine.reports.report import report
from tests.random_documents import random_document, random_model_document

SAVED = Path(__file__).parents[1] / "workspaces"


def contents(table):
    columns = [(c.name, c.kind, c.levels, c.role, c.values.tobytes()) for c in table.fields]
    return table.name, table.notes, columns


def assert_same(first, second):
    for field in fields(first):
        one, other = getattr(first, field.name), getattr(second, field.name)
        if isinstance(one, Table):
            assert contents(one) == contents(other)
        elif field.name == "lecture":
            for step, again in zip(one, other, strict=True):
                assert (step.notes, step.layout) == (again.notes, again.layout)
                assert_same(step.work, again.work)
        elif field.name != "lineage":
            assert one == other, field.name


@pytest.fixture
def saved(tmp_path):
    write_workspace(random_document(1), tmp_path / "work.kviz")
    return tmp_path / "work.kviz"


def rewritten(path, change=lambda values: None, members=None):
    with zipfile.ZipFile(path) as archive:
        found = {name: archive.read(name) for name in archive.namelist()}
    values = json.loads(found[MANIFEST])
    change(values)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in {**found, MANIFEST: json.dumps(values), **(members or {})}.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("seed", range(40))
def test_a_random_workspace_reopens_exactly(seed, tmp_path):
    document = (random_model_document if seed % 4 else random_document)(seed)
    if seed % 5 == 1:
        other = lecture.add_step(random_model_document(seed + 1), WindowLayout("lift"))
        document = lecture.add_step(lecture.carried(other, document), document.layout)
        document = lecture.set_notes(document, "<b>σ</b>")
    write_workspace(document, tmp_path / "a.kviz")
    reopened = open_path(tmp_path / "a.kviz")
    assert_same(document, reopened)
    write_workspace(reopened, tmp_path / "b.kviz")
    assert (tmp_path / "a.kviz").read_bytes() == (tmp_path / "b.kviz").read_bytes()


def test_it_needs_no_source_file_and_holds_no_path(tmp_path):
    source = tmp_path / "d.csv"
    source.write_text("a,b\n" + "".join(f"{n % 7},{n * n}\n" for n in range(20)))
    write_workspace(open_path(source), tmp_path / "w")
    source.unlink()
    assert str(tmp_path).encode() not in zipfile.ZipFile(tmp_path / "w").read(MANIFEST)
    assert len(read_again(open_path(tmp_path / "w"), ReadOptions(skip_footer=5)).table) == 15


def test_choices_override_a_workspace(tmp_path):
    write_workspace(open_sample("iris"), tmp_path / "w.kviz")
    assert open_path(tmp_path / "w.kviz", Choices(lam=7.0)).lam == 7


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.kviz")), ids=lambda path: path.name)
def test_each_released_format_gives_the_numbers_that_it_gave(path):
    expected, found = json.loads(path.with_suffix(".json").read_text()), report(open_path(path))
    assert (found["rows"], found["kernel"]) == (expected["rows"], expected["kernel"])
    assert found["eigenvalues"][:5] == pytest.approx(expected["eigenvalues"])
    for name, value in expected["ridge"].items():
        assert found["ridge"][name] == pytest.approx(value), name
    assert found["ridge"].keys() == expected["ridge"].keys()


def test_the_saved_models_file_keeps_what_the_model_page_adds():
    document = open_path(SAVED / "format-1-models.kviz")
    expected = json.loads((SAVED / "format-1-models.json").read_text())
    assert document.model.kind == "gp" and "fixed(" in str(document.kernel)
    assert document.preparation.log_target and document.is_tuned
    assert [str(pin.recipe.kernel) for pin in document.pins] == expected["pins"]
    assert [each.description for each in document.suggestions] == expected["suggestions"]
    assert document.horizon == expected["horizon"] > 0


def test_the_saved_questions_keep_their_answers():
    document = open_path(SAVED / "format-3.kviz")
    expected = json.loads((SAVED / "format-3.json").read_text())
    assert document.explained.cells == (("body_mass_g", "5000"),)
    assert document.ranges == (("bill_depth_mm", "15 to 18"),)
    assert kv.fit_table(SAVED / "format-3.kviz").decision.threshold == expected["threshold"]


def test_a_saved_pin_and_formula_keep_their_meaning():
    document = open_path(SAVED / "format-4.kviz")
    assert document.pins[0].preparation.msc and not document.preparation.msc
    assert document.table.column("ratio").formula == "nm920 / nm956"
    assert document.suggestions[0].is_log
    older = open_path(SAVED / "format-1-models.kviz")
    assert older.pins[0].in_place_of(older).preparation == older.preparation


def test_a_saved_lecture_keeps_its_steps_and_an_older_density_its_meaning(tmp_path):
    first, second = open_path(SAVED / "format-5.kviz").lecture
    assert (first.notes, first.layout.page, first.work.table.name) == ("A plane.", "lift", "Rings")
    assert (second.layout.page, str(second.work.kernel)) == ("terms+gram", "matern()")
    (tmp_path / "w.kviz").write_bytes((SAVED / "format-4.kviz").read_bytes())
    older = rewritten(tmp_path / "w.kviz", lambda v: v["options"].update({"mercer.normal": True}))
    assert dict(read_workspace(older).options)["mercer.density"] == "normal"


def test_every_version_has_a_saved_file_and_a_migration():
    kept = {json.loads(zipfile.ZipFile(p).read(MANIFEST))["version"] for p in SAVED.glob("*.kviz")}
    assert kept == set(range(1, schema.VERSION + 1))
    assert set(schema.MIGRATIONS) == set(range(1, schema.VERSION))


def test_a_newer_format_asks_for_an_upgrade(saved):
    with pytest.raises(KernelvizError, match=r"newer kernelviz.*format 99"):
        read_workspace(rewritten(saved, lambda values: values.update(version=99)))


@pytest.mark.parametrize(
    "change",
    [
        lambda values: values.update(selection=[40]),
        lambda values: values.update(selection=[-1]),
        lambda values: values.update(kernel="__import__('os')"),
        lambda values: values.update(ridge=float("nan")),
        lambda values: values.update(generated={"sample": "iris", "size": 9, "noise": 0}),
        lambda values: values.pop("table"),
        lambda values: values["table"].update(rows=10**12),
        lambda values: values["preparation"].update(features=["absent"]),
        lambda values: values["preparation"].update(task="other"),
    ],
)
def test_impossible_contents_are_refused(saved, change):
    with pytest.raises(KernelvizError, match=r"Cannot open “work\.kviz”"):
        read_workspace(rewritten(saved, change))


@pytest.mark.parametrize("span", [[1, 1], [2, 1], [0, 1e308]])
def test_a_zoom_that_cannot_be_drawn_costs_only_the_zoom(saved, span):
    def spoil(values):
        values["layout"]["framings"][0]["zoom"][1] = span

    [framing] = read_workspace(rewritten(saved, spoil)).layout.framings
    assert (framing.view, framing.zoom, framing.mirrored) == ("kpca", None, (True, False))


def test_a_pickle_is_not_loaded(saved):
    pickled = BytesIO()
    np.save(pickled, np.array([{"a": n} for n in range(40)], dtype=object))
    with pytest.raises(KernelvizError, match="damaged"):
        read_workspace(rewritten(saved, members={"table/0.npy": pickled.getvalue()}))


def test_too_much_to_unpack_is_refused(saved, monkeypatch):
    monkeypatch.setattr(schema, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(KernelvizError, match="unpacks to more"):
        read_workspace(saved)


def test_damage_is_reported_or_harmless(saved):
    rng, whole, refused = np.random.default_rng(0), saved.read_bytes(), 0
    document = read_workspace(saved)
    for trial in range(400):
        damaged = bytearray(whole)
        damaged[rng.integers(len(whole))] ^= rng.integers(1, 256)
        saved.write_bytes(damaged if trial % 8 else whole[: rng.integers(len(whole))])
        try:
            assert_same(document, read_workspace(saved))
        except KernelvizError:
            refused += 1
    assert refused > 200


def test_a_full_disk_leaves_the_old_file(saved, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(KernelvizError, match="No space left"):
        write_workspace(random_document(2), saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_a_kill_leaves_the_old_file(saved):
    before = saved.read_bytes()
    program = (
        "import os, sys, numpy; from kernelviz.cli import main\n"
        "numpy.save = lambda *a, **k: os._exit(9)\n"
        "main(['export', sys.argv[1], '--ridge', '5', '--what', 'workspace', '-o', sys.argv[1]])"
    )
    assert subprocess.run([sys.executable, "-c", program, saved]).returncode == 9
    assert saved.read_bytes() == before
