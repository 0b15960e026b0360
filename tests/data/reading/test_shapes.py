"""Tables that are not one header above one row for each sample."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from kernelviz.data.origin import ReadOptions
from kernelviz.data.roles import guess_target
from kernelviz.document.opening import Choices, open_path, with_new_rows
from tests.data.reading.test_formats import npy, workbook

VALUES = np.random.default_rng(1).normal(size=(12, 6)).round(2)
GENES = pd.DataFrame(VALUES, [f"g{n}" for n in range(12)], [f"S{n}" for n in range(6)])
CLASSES = ["ill", "ill", "well", "well", "ill", "well"]


def offers(table):
    return [note.action for note in table.notes]


@pytest.mark.parametrize(("corner", "as_sheet"), [("gene", False), ("", False), ("Name", True)])
def test_samples_in_columns_under_a_row_of_classes(read, reverse, corner, as_sheet):
    rows = [[corner, *GENES], ["tissue", *CLASSES], *GENES.reset_index().values.tolist()]
    text = "".join("\t".join(map(str, row)) + "\n" for row in rows)
    table = read(workbook(S=rows) if as_sheet else text)
    assert "units" not in " ".join(table.notes) and offers(table).count("Transpose") == 1
    table = reverse(table, "transpose")
    assert table.columns == ["sample", "tissue", *GENES.index]
    assert (list(table["tissue"]), guess_target(table)) == (CLASSES, "tissue")
    assert_array_equal([table[name] for name in GENES.index], VALUES)


def test_spectra_in_columns_and_descriptions_of_genes(read, reverse):
    spectra = GENES.set_axis(pd.Index(400 + 2.5 * np.arange(12), name="Wavelength (nm)"))
    table = reverse(read(spectra.to_csv(sep=";", decimal=",")), "transpose")
    assert (len(table.columns), list(table.fields[2].values)) == (13, list(VALUES[1]))
    described = GENES.copy()
    described.insert(0, "Description", [f"makes {name}" for name in GENES.index])
    table = read("#1.2\n12\t6\n" + described.to_csv(sep="\t", index_label="Name"), transpose=True)
    assert (table.columns[1:], list(table["sample"])) == (list(GENES.index), list(GENES))
    assert "“Description”" in " ".join(table.notes)


@pytest.mark.parametrize(
    "content", [npy(VALUES), GENES.to_csv(header=False, index=False)], ids=["npy", "csv"]
)
def test_a_bare_matrix_is_transposed_whole(read, content):
    assert_array_equal([column.values for column in read(content, transpose=True).fields], VALUES)


def test_an_ordinary_table_gets_no_offer(read):
    assert "Transpose" not in offers(read(GENES.set_axis(list("abcdef"), axis=1).to_csv()))


def test_new_samples_may_be_in_columns_or_in_rows(tmp_path):
    GENES.to_csv(first := tmp_path / "first.csv")
    document = open_path(first, Choices(reading=ReadOptions(transpose=True)))
    for frame in (GENES.iloc[:, :2], GENES.iloc[:, :2].T):
        frame.to_csv(tmp_path / "new.csv")
        assert list(with_new_rows(document, tmp_path / "new.csv").new_rows["g3"]) == [
            *VALUES[3, :2]
        ]


BODY = "".join(f"r{n},{n}.5,{n * n},{9 - n}.25,{n % 3}.5\n" for n in range(6))
NAMES = ["site", "soil ph", "soil wet", "air warm", "air wet"]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("site,soil,soil,air,air\n,ph,wet,warm,wet\n", NAMES),
        ("site,soil,,air,\n,ph,wet,warm,wet\n", NAMES),
        (",soil,,air,\nsite,ph,wet,warm,wet\n", NAMES),
        ("Survey\n\n,soil,soil,air,air\n,ph,wet,warm,wet\nsite,,,,\n", NAMES),
        ("site,soil,,air,\n,ph,wet,warm,wet\n,-,%,°C,%\n", NAMES),
        (",May,,June,\n,soil,,air,\nsite,ph,wet,ph,wet\n", ["site", "May soil ph", "May soil wet"]),
        ("site,t,t,p,p\n,°C,°F,bar,psi\n", ["site", "t °C", "t °F", "p bar", "p psi"]),
        ("site,in,in,out,out\n,2019,2020,2019,2020\n", ["site", "in 2019", "in 2020", "out 2019"]),
        ("site,in,,out,\n,1,2,1,2\n", ["site", "in 1", "in 2", "out 1", "out 2"]),
        ("site,a,b,c,d\n,mm,mm,g,g\n", ["site", *"abcd"]),
        ("Operator,Kim,,,\nsite,a,b,c,d\n", ["site", *"abcd"]),
    ],
)
def test_rows_of_headings_are_joined(read, header, names):
    table = read(header + BODY)
    assert (table.columns[: len(names)], len(table)) == (names, 6)
    assert read(header + BODY, **table.origin.found.to_json()).columns == table.columns


def test_joined_headings_above_words_alone_and_their_reversal(read, reverse):
    text = "look,look,taste\ncolour,size,kind\n" + "red,big,sour\nblue,small,sweet\n" * 4
    table = read(text)
    assert (table.columns, len(table)) == (["look colour", "look size", "taste kind"], 8)
    assert reverse(table, "joined").columns == ["look", "look_2", "taste"]


D = np.array([[0, 1.5, 4, 2.25], [1.5, 0, 3, 7], [4, 3, 0, 5], [2.25, 7, 5, 0]])


@pytest.mark.parametrize(
    "text",
    [
        ",A,B,C,D\nA,0,,,\nB,1.5,0,,\nC,4,3,0,\nD,2.25,7,5,0\n",
        ",A,B,C,D\nA,0\nB,1.5,0\nC,4,3,0\nD,2.25,7,5,0\n",
        ";A;B;C;D\nA;-;1,5;4;2,25\nB;;-;3;7\nC;;;-;5\nD;;;;-\n",
        "id,A,B,C,D\nA,NA,NA,NA,NA\nB,1.5,NA,NA,NA\nC,4,3,NA,NA\nD,2.25,7,5,NA\n",
        ",A,B,C,D\nA,0,1.5,4,2.25\nB,0,0,3,7\nC,0,0,0,5\nD,0,0,0,0\n",
        "A,B,C,D\n0,1.5,4,2.25\n,0,3,7\n,,0,5\n,,,0\n",
        "     A B C\nB 1.50\nC 4.00 3\nD 2.25 7 5\n",
        "A\t0\nB\t1.5\t0\nC\t4\t3\t0\nD\t2.25\t7\t5\t0\n",
        "    4\nA\nB         1.5\nC         4 3\nD         2.25 7 5\n",
        "4\nA 1.5 4 2.25\nB 3 7\nC 5\nD\n",
        "  4\nA  0 1.5\n  4 2.25\nB  1.5 0\n  3 7\nC  4 3\n  0 5\nD  2.25 7\n  5 0\n",
        "4\nA\nB 1.5\nC 4 3\nD 2.25 7 5\n".replace("4\nA", "4\r\nA"),
        "0\n1.5 0\n4 3 0\n2.25 7 5 0\n",
        "1.5\n4,3\n2.25,7,5\n",
        npy(np.triu(D)),
    ],
    ids=range(15),
)
def test_a_triangle_is_the_whole_matrix(tmp_path, text):
    (path := tmp_path / "d").write_bytes(text if isinstance(text, bytes) else text.encode())
    document = open_path(path)
    (name,) = document.preparation.features
    names = document.table.column(name).levels
    assert names == (tuple("ABCD") if "D" in str(text) else ("x1", "x2", "x3", "x4"))
    assert_array_equal([document.table[each] for each in names], D)


def test_a_triangle_of_correlations_has_ones_on_its_diagonal_and_can_be_left(read, reverse):
    table = read(",a,b,c\na,,,\nb,-0.5,,\nc,0.25,0.1,\n")
    assert list(table["b"]) == [-0.5, 1, 0.1] and "taken to be 1" in table.notes[-1]
    assert reverse(table, "mirrored").column("b").count == 1


@pytest.mark.parametrize(
    "names",
    [
        list("ABCD"),
        [f"Strain {n}" for n in range(1, 5)],
        [str(n) for n in range(101, 105)],
        [f"Aardvark_{n}" for n in range(4)],
    ],
)
@pytest.mark.parametrize("is_square", [False, True])
def test_phylip_goes_by_its_count(read, names, is_square):
    distances = np.array([[0, 9.5, 1, 4], [9.5, 0, 8, 7], [1, 8, 0, 4.5], [4, 7, 4.5, 0]])
    rows = (row if is_square else row[:at] for at, row in enumerate(distances))
    lines = (
        f"{name:10}{' '.join(f'{d:.2f}' for d in row)}\n"
        for name, row in zip(names, rows, strict=True)
    )
    table = read("  4\n" + "".join(lines))
    assert_array_equal([table[name] for name in names], distances)


@pytest.mark.parametrize(
    "text",
    [
        "4\nx y\n1.0 2.0\n2.0 3.5\n3.1 2.2\n4.0 1.1\n",
        "a,b,c\n1,2,3\n4,5,\n6,,\n",
        ",a,b,c,d\na,9,0,0,0\nb,1,7,0,0\nc,2,1,8,0\nd,1,3,1,5\n",
        "1 01:30\n1 02:45\n2 03:15\n2 04:10\n",
        "S#1,T#2,x\n1,2,3\n",
    ],
)
def test_plain_tables_are_not_taken_for_something_else(read, text):
    table = read(text)
    assert table.origin.found.format == "text" and "mirror" not in " ".join(table.notes)
