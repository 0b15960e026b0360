import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import kernelviz as kv
from kernelviz import cli
from kernelviz.export import ANSWERS
from tests.methods.explaining.test_effects import FRAME, SIGNAL

MARKUP = '<img src=x onerror="alert(1)">&amp;'


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.assign(y=SIGNAL).to_csv("numbers.csv", index=False)
    FRAME.assign(y=np.where(SIGNAL + FRAME.noise[::-1].values > 12, "ill", "well")).to_csv(
        "classes.csv", index=False
    )


def run(line, *more):
    return cli.main([*line.split(), *more])


def test_next_writes_what_python_gives(capsys):
    assert run("export numbers.csv --whole-table --what workspace -o w.kviz") == 0
    assert (
        run("next w.kviz --maximize --count 3 --range dose=100:200 --range kind=mid -o n.csv") == 0
    )
    expected = kv.fit_table("w.kviz").next_experiments(True, 3, {"dose": (100, 200), "kind": "mid"})
    found = pd.read_csv("n.csv")
    assert found.heat.tolist() == expected.table["heat"].tolist() and set(found.kind) == {"mid"}
    assert found.prediction.to_numpy() == pytest.approx(expected.prediction)

    FRAME[:40].assign(name=[f"mix {n}" for n in range(40)]).to_csv("pool.csv", index=False, sep=";")
    assert run("next w.kviz --minimize --from pool.csv -o n.csv") == 0
    found = pd.read_csv("n.csv")
    assert (
        found.name.tolist() == [f"mix {row - 1}" for row in found.row] and len(set(found.row)) == 5
    )
    assert found.row[0] - 1 in SIGNAL[:40].nsmallest(3).index


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("next classes.csv --maximize -o n.csv", "holds classes"),
        ("next numbers.csv --maximize --range Dose=1:2 -o n.csv", "Did you mean “dose”"),
        ("next numbers.csv --maximize --range dose -o n.csv", "COLUMN=A:B"),
        ("next numbers.csv --maximize --count 99 -o n.csv", "from 1 to 50"),
        ("next numbers.csv --maximize -o numbers.csv", "is an input"),
        ("predict numbers.csv numbers.csv --recall 0.8 -o n.csv", "is for classes"),
        ("predict classes.csv classes.csv --positive ill -o n.csv", "goes with"),
        ("export classes.csv --what report -o n.pdf", "must end in .html"),
    ],
)
def test_refusals(line, message, capsys):
    assert run(line) == 2 and message in capsys.readouterr().err


def test_a_saved_threshold_decides_predictions(capsys):
    assert run("export classes.csv --hold-out 20% --recall 0.95 --what workspace -o w.kviz") == 0
    assert run("predict w.kviz classes.csv -o p.csv") == 0
    said, found = capsys.readouterr().err, pd.read_csv("p.csv")
    threshold = float(
        re.search(r"“ill” from a probability of ([\d.]+), chosen for 95% recall", said)[1]
    )
    assert ((found.prediction == "ill") == (found["probability of ill"] >= threshold)).all()
    assert f"finds {((found.prediction == 'ill') & (found.y == 'ill')).sum()} of" in said
    assert np.array_equal(kv.fit_table("w.kviz").predict(FRAME), found.prediction)


@pytest.mark.parametrize("what", sorted(set(ANSWERS) - {"differences", "witness"}))
def test_every_answer_is_a_table(what):
    source = "classes.csv" if what in ("thresholds", "calibration") else "numbers.csv"
    assert run(f"export {source} --what {what} -o a.csv") == 0
    found, model = pd.read_csv("a.csv"), kv.fit_table(source)
    assert len(found) > 1 and not found.isna().all().any()
    if what == "contributions":
        assert found.contribution.sum() == pytest.approx(model.predict(FRAME[:1])[0])
    if what == "effects":
        means = found["mean predicted y"][found.column == "heat"].to_numpy()
        assert means == pytest.approx(model.effect("heat").mean)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        with open(path, encoding="utf-8") as stream:
            self.feed(stream.read())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_report_stands_alone_and_keeps_text_as_text(qapp):
    frame = pd.read_csv("classes.csv").rename(columns={"heat": MARKUP})
    frame.replace({"ill": "</td><script>"}).mask(frame == "low").to_csv("odd.csv", index=False)
    assert run("export odd.csv --hold-out 20% --what report -o r.html") == 0
    page = Page("r.html")
    assert not {"script", "link", "iframe"} & {tag for tag, _ in page.tags}
    for _, attributes in page.tags:
        assert not [name for name in attributes if name.startswith("on")]
        assert attributes.get("src", "data:").startswith("data:")
        assert attributes.get("href", "#").startswith("#")
    assert sum(tag == "img" for tag, _ in page.tags) > 10
    for part in (MARKUP, "</td><script>", "Boosted trees", "rbf(", "held out", "Missing cells"):
        assert part in page.text
    assert page.text.count("not causes") == 1 and "Click" not in page.text


def test_a_report_says_what_it_cannot_show(qapp):
    notes = kv.fit_table("numbers.csv", kernel="sigmoid()").report("r.html")
    assert "needs a valid kernel" in notes[0] and "Not PSD" in Page("r.html").text
    kv.fit_table(FRAME[["dose", "heat"]].to_numpy()).report("r.html")
    assert "There is no target" in Page("r.html").text
