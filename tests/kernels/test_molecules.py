"""SMILES and series in tables: recognised, fitted, predicted and exported."""

import json
import runpy

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kernelviz as kv
from kernelviz import cli
from kernelviz.kernels.items import molecules
from tests.molecules import SMILES, molecule_table


def report(capsys, *words):
    capsys.readouterr()
    assert cli.main(["report", *words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_tanimoto_matches_rdkit():
    table = molecule_table()
    from rdkit import Chem, DataStructs
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    morgan = GetMorganGenerator(radius=2, fpSize=2048)
    bits = [morgan.GetFingerprint(Chem.MolFromSmiles(each)) for each in SMILES]
    expected = np.array([DataStructs.BulkTanimotoSimilarity(each, bits) for each in bits])
    for rows in (SMILES, table["structure"], table):
        assert_allclose(kv.tanimoto()(rows), expected)
    assert_allclose(
        kv.tanimoto()(SMILES[:5], ["OCC", *SMILES[30:]]), expected[:5, [1, *range(30, 40)]]
    )


@pytest.mark.parametrize(
    ("bad", "cause"), [("C1CC", "left open"), ("CC O", "space"), ("C(C)(C)(C)(C)C", "valence")]
)
def test_a_bad_smiles_names_its_row(bad, cause, capsys):
    table = molecule_table()
    table.loc[6, "structure"] = bad
    table.to_csv("m.csv", index=False)
    assert cli.main(["report", "m.csv"]) == 2
    message = capsys.readouterr().err
    assert "row 7" in message and bad in message and cause in message


@pytest.mark.parametrize(
    "texts",
    [
        ["ACGT", "CCCC", "CC"],
        ["NO", "ON", "OFF", "SON"],
        ["B12", "C3", "N7", "P1"],
        ["a(b)", "x=1"],
    ],
)
def test_other_text_is_not_taken_for_smiles(texts):
    assert not molecules.are_smiles(texts)


@pytest.mark.parametrize("repeats", [1, 6])
def test_a_table_of_molecules_is_fitted_predicted_and_exported(repeats, capsys):
    table = pd.concat([molecule_table()] * repeats)
    table.to_csv("m.csv", index=False)
    found = report(capsys, "m.csv")
    assert found["kernel"] == "tanimoto()" and found["ridge"]["loo_rmse"] < table["area"].std() / 2
    pd.DataFrame({"structure": ["CC(C)CCO", "CC(C)CCCl"]}).to_csv("new.csv", index=False)
    assert cli.main(["predict", "m.csv", "new.csv", "-o", "out.csv"]) == 0
    alcohol, chloride = pd.read_csv("out.csv")["prediction"]
    assert alcohol > chloride + 5
    assert cli.main(["export", "m.csv", "--ridge", "0.1", "--what", "code", "-o", "s.py"]) == 0
    assert (
        cli.main(["export", "m.csv", "--ridge", "0.1", "--what", "predictions", "-o", "p.csv"]) == 0
    )
    assert_allclose(
        runpy.run_path("s.py")["predictions"], pd.read_csv("p.csv")["prediction"], atol=1e-6
    )
    assert "ngram" in report(capsys, "m.csv", "--kernel", "normalize(ngram())")["kernel"]


def test_without_rdkit_it_says_how_to_get_it(capsys, monkeypatch):
    monkeypatch.setattr(molecules, "find_spec", lambda _: None)
    pd.DataFrame({"SMILES": SMILES, "y": np.arange(40) / 7}).to_csv("m.csv", index=False)
    found = report(capsys, "m.csv")
    assert "ngram" in found["kernel"] and any("[chem]" in note for note in found["notes"])
    with pytest.raises(kv.KernelvizError, match=r"\[chem\]"):
        kv.tanimoto()(SMILES)


@pytest.mark.parametrize(
    "written",
    [
        lambda steps: json.dumps(steps),
        lambda steps: " ".join(map(str, steps)),
        lambda steps: ";".join(map(str, steps)).replace(".", ","),
        lambda steps: str(np.array(steps)),
    ],
)
def test_a_column_of_series_gets_the_alignment_kernel(written, capsys):
    rng = np.random.default_rng(0)
    series = [
        np.round(
            np.linspace(-1, 1, rng.integers(6, 10)) * (-1) ** n + rng.normal(0, 0.1), 2
        ).tolist()
        for n in range(12)
    ]
    pd.DataFrame({"trace": map(written, series), "class": ["up", "down"] * 6}).to_csv(
        "s.csv", index=False
    )
    found = report(capsys, "s.csv")
    assert found["ridge"]["loo_accuracy"] == 1
    assert_allclose(found["eigenvalues"][:3], kv.spectrum(found["kernel"], series).eigenvalues[:3])
    assert cli.main(["export", "s.csv", "--what", "code", "-o", "s.py"]) == 0
    assert list(runpy.run_path("s.py")["predictions"]) == ["up", "down"] * 6
    assert cli.main(["export", "s.csv", "--what", "workspace", "-o", "s.kviz"]) == 0
    assert report(capsys, "s.kviz")["eigenvalues"] == found["eigenvalues"]


def test_a_mistyped_series_is_refused_and_the_column_is_not_taken_for_text(capsys):
    traces = [f"0.5 {n}.5 2.5 3.5" for n in range(9)] + ["0.5 1.5 oops 3.5"]
    pd.DataFrame({"trace": traces, "y": np.arange(10) / 3}).to_csv("s.csv", index=False)
    assert cli.main(["report", "s.csv"]) == 2
    assert "Item 10: it is not a list of numbers" in capsys.readouterr().err


def test_learn_takes_the_numbers_beside_the_molecules(capsys):
    weights = np.array([len(each) + 0.01 * n for n, each in enumerate(SMILES)])
    pd.DataFrame({"smiles": SMILES, "weight": weights, "y": weights**0.5}).to_csv(
        "m.csv", index=False
    )
    assert cli.main(["learn", "m.csv", "-o", "m.kviz", "--seconds", "1", "--json"]) == 0
    assert any("not “smiles”" in note for note in json.loads(capsys.readouterr().out)["notes"])
    assert report(capsys, "m.kviz")["features"] == ["weight"]
