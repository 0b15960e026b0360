"""The Neural page's buttons, with a tiny transformer in place of the real one."""

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog
from scipy.special import softmax

import kernelviz as kv
from kernelviz.engine.lessons import heads
from kernelviz.methods import transformer
from kernelviz.ui.views.neural.training import TIME
from tests.methods.transformer.test_transformer import TABLE, WK, WQ, write_model
from tests.ui.dialogs import answer, name_file, push
from tests.ui.figure_checks import words_of
from tests.ui.gestures import click, enter, pick, pixel, press, wait_until
from tests.ui.views.test_theory_page import figures, show


@pytest.fixture(autouse=True)
def no_model(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)


def use_folder(explorer, monkeypatch, folder):
    view = show(explorer, "transformer")["sentence"]
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    pick(view.models.menu(), "A model in a folder")
    return view


def test_the_offer_gives_a_network_which_trains_stops_and_undoes(explorer, window):
    view, session = show(explorer, "training")["descent"], window.session
    click(view.stand_in_line.adopt)
    assert explorer.kernel == kv.ntk() and view.result()[2] == 200
    click(view.play)
    wait_until(session.changed, lambda: session.document.option(TIME) >= 3)
    click(view.play)
    assert view.play.text() == "Train" and 3 <= view.result()[2] < 200
    press(window, "Ctrl+Z")
    assert view.result()[2] == 200
    click(view.play)
    session.set_option(TIME, 999)
    wait_until(view.play.ticker.timeout, lambda: view.play.text() == "Train")
    assert view.result()[2] == 1000
    loss = window.pages.current.views["loss"]
    before = figures(loss)
    click(view.reseed)
    assert figures(loss) != before and "seed 6" in view.remarks.text()


def test_matrices_stay_square_when_the_panel_changes_shape(explorer, window):
    view, shapes = show(explorer, "approximation")["approximate-gram"], []
    for _ in range(2):
        corners = view.plot.to_pixels(np.array([[0.0, 0.0], [1.0, 1.0]]))
        across, up = np.abs(corners[1] - corners[0])
        assert across == pytest.approx(up, abs=1) and up > 150
        shapes.append(view._is_stacked)
        click(view.maximise_button)
    assert shapes == [True, False]


@pytest.mark.parametrize("name", ["qk.npz", "qk.csv"])
def test_q_and_k_come_from_a_file(explorer, tmp_path, monkeypatch, name):
    q, k = np.random.default_rng(0).normal(size=(2, 7, 2))
    np.savez(tmp_path / "qk.npz", K=k, Q=q, V=q + k)
    np.savetxt(
        tmp_path / "qk.csv",
        np.hstack([k, q, q + k]),
        "%.12f",
        ",",
        header="k1,k2,q1,q2,v1,v2",
        comments="",
    )
    view = show(explorer, "attention")["softmax"]
    name_file(monkeypatch, tmp_path / name)
    push(view, "Open")
    assert view.result().weights == pytest.approx(softmax(q @ k.T / 2**0.5, axis=1))
    assert view.result().values == pytest.approx(q + k)
    enter(view.temperature.field, "0.5")
    click(view.causal)
    scores = np.where(np.tri(7), 2 * q @ k.T / 2**0.5, -np.inf)
    assert view.result().weights == pytest.approx(softmax(scores, axis=1))
    assert explorer.window.pages.current.views["as-rbf"].rebuilt[1] == pytest.approx(
        softmax(scores, 1)
    )


@pytest.mark.parametrize("content", ["q1,q2,k1\n1,2,3\n4,5,6", "q1,k1\n1,2\n,3\n4,5", "a\n1\n2"])
def test_a_file_without_q_and_k_is_refused(tmp_path, content):
    (tmp_path / "qk.csv").write_text(content)
    with pytest.raises(kv.KernelvizError, match="needs Q and K of one shape"):
        heads.numbers_in(tmp_path / "qk.csv")


def test_nothing_is_downloaded_unasked_and_a_missing_extra_is_explained(explorer, monkeypatch):
    asked = []
    monkeypatch.setattr(transformer, "download", asked.append)
    view = show(explorer, "transformer")["sentence"]
    assert "untrained" in view.stand_in_note() and view.chosen.tokens[1] == "boat"
    assert "91 MB" in view.stand_in_line.adopt.text() and not asked
    click(view.stand_in_line.adopt)
    assert asked == [transformer.DEFAULT_MODEL]
    monkeypatch.setattr(transformer.files, "find_spec", lambda _: None)
    view = show(explorer, "meaning")["context"]
    assert ".[models]" in view.stand_in_note() and view.stand_in_line.adopt.isHidden()


def test_a_typed_sentence_shows_the_chosen_head(explorer, tmp_path, monkeypatch):
    view = use_folder(explorer, monkeypatch, tmp_path)
    assert "has no ONNX file" in view.notice.message.text()
    (tmp_path / "tiny").mkdir()
    use_folder(explorer, monkeypatch, write_model(tmp_path / "tiny"))
    assert "tokens" in view.notice.message.text()  # The first sentence is too long for it.
    enter(view.text, "c a b")
    every = explorer.window.pages.current.views["heads"]
    (left, top), side = every._frame()
    click(every.plot, pixel(every.plot, (left + 1.5 * side, top - side / 2)))
    assert view.head.currentText() == "head 2"
    explorer.export("figure", tmp_path / "head.svg", view="sentence")
    words = words_of(tmp_path / "head.svg")
    assert "Layer 1, head 2" in words and "tiny · “c a b”" in words and words.count(" a ") > 1
    assert "rbf" not in words and str(tmp_path) not in words
    q, k = (TABLE[[3, 1, 2]] @ each[:, 3:] for each in (WQ, WK))
    assert view.chosen.weights == pytest.approx(softmax(q @ k.T / 3**0.5, 1), abs=1e-5)


@pytest.mark.parametrize(("entry", "ids"), [("The uses", [1] * 4), ("Every", [1, 2, 1, 3, 1, 1])])
def test_a_layers_tokens_become_the_data(explorer, window, tmp_path, monkeypatch, entry, ids):
    use_folder(explorer, monkeypatch, write_model(tmp_path))
    view = show(explorer, "meaning")["context"]
    for field, text in zip((view.word, *view.lines), ("A", "a b | a", "c a | a"), strict=True):
        enter(field, text)
    assert view.layer.slider.maximum() == 1 and figures(view) == [1, 1]
    pick(view.explore.menu(), entry)
    table = window.session.document.table
    assert window.pages.section.key == "explore" and table.name == "Tokens at layer 1"
    assert table["e002"] == pytest.approx(np.tanh(TABLE[ids, 1]), abs=1e-5)
    assert [each for each in table["meaning"] if each[0] == "a"] == ["a 1", "a 1", "a 2", "a 2"]


def test_embeddings_reopen_without_the_model(explorer, explore, window, tmp_path, monkeypatch):
    folder = write_model(tmp_path)
    (folder / "config.json").write_text('{"max_position_embeddings": 50}')
    views = show(explorer, "few-shot")
    assert views["episodes"].ways.currentText() == "2-way"
    click(views["transfer"].stand_in_line.adopt)
    if window.saving.prompt:
        answer(window, "Discard")
    use_folder(explorer, monkeypatch, folder)
    assert show(explorer, "few-shot")["episodes"].ways.currentText() == "4-way"
    click(views["transfer"].embed)
    expected = kv.embed(list(window.session.document.table["sentence"]), folder)
    explorer.save(tmp_path / "work.kviz")
    (folder / "model.onnx").unlink()
    document = explore(tmp_path / "work.kviz").window.session.document
    found = np.column_stack([document.table[name] for name in document.preparation.features])
    assert found == pytest.approx(expected)


def test_the_metric_in_the_builder_scores_as_shown(explore):
    x = np.random.default_rng(0).normal(size=(90, 4))
    kind = np.where(x[:, 0] + x[:, 3] > 0, "A", "B")
    explorer = explore({**dict(zip(["a b", "e", "x1", "d"], x.T, strict=True)), "y": kind}, "y")
    view = show(explorer, "metric")["after-metric"]
    metric, shown = view.result(), figures(view)[0]
    click(view.use)
    kernel, lam = kv.parse(str(explorer.kernel)), explorer.window.session.document.lam
    known, test = metric.learned_from, metric.test
    fit = kv.fit_ridge(kernel, known.points, kind[known.rows], lam)
    assert 100 * np.mean(fit.predict(test.points) == kind[test.rows]) == pytest.approx(shown, 1e-3)
    assert all(each.notice.isHidden() for each in show(explorer, "explore").values())
