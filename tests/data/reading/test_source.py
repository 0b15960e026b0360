import gzip
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from kernelviz.data.reading import file_source, pasted_source, read_source, read_table
from kernelviz.errors import KernelvizError
from kernelviz.progress import Cancelled, watched


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings_and_line_ends(read, encoding, line_end):
    table = read(line_end.join(["city,größe", "Zürich,1", "Besançon,2", ""]).encode(encoding))
    assert table.name == "t.csv"
    assert list(table["city"]) == ["Zürich", "Besançon"]
    assert list(table["größe"]) == [1, 2]
    assert len(table.notes) == (encoding == "cp1252")


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", ["Москва", "Новосибирск", "Екатеринбург", "Нижний Новгород", "Казань"]),
        ("cp932", ["東京のデータ", "大阪のデータ", "さっぽろ", "名古屋の気温", "ふくおか"]),
    ],
)
def test_other_scripts(read, encoding, words):
    text = "city,n\n" + "".join(f"{word},1\n" for word in words)
    assert list(read(text.encode(encoding))["city"]) == words


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n\n", "empty"),
        (b",,\n,,\n", "empty"),
        (b"a,b\n", "no rows"),
        (b"a,b\n,\n\n", "no rows"),
        (np.random.default_rng(0).bytes(3000), "binary"),
        (bytes(100), "binary"),
        (gzip.compress(b"a,b\n1,2\n", mtime=0)[:-9], "gzip"),
        (b"PK\x03\x04abc", "workbook"),
        ("a,b\n1,2\n".encode("utf-16")[:-1], "damaged UTF-16"),
    ],
    ids=range(10),
)
def test_refusals_name_the_file_and_the_cause(read, content, cause):
    with pytest.raises(KernelvizError, match=rf"t\.csv.*{cause}"):
        read(content)


def test_paths_that_are_no_files(tmp_path):
    with pytest.raises(KernelvizError, match="no such file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(KernelvizError, match="folder"):
        read_table(str(tmp_path))
    with pytest.raises(KernelvizError, match="not int"):
        read_table(3)


def test_unreadable_file(tmp_path, monkeypatch):
    def refuse(*arguments, **keywords):
        raise PermissionError

    (tmp_path / "t.csv").write_text("a\n1\n")
    monkeypatch.setattr(Path, "open", refuse)
    with pytest.raises(KernelvizError, match="permission"):
        read_table(tmp_path / "t.csv")


def test_progress_rises_and_can_cancel(read):
    fractions = []
    with watched(lambda activity, fraction: fractions.append(fraction)):
        read("a,b\n1,2\n")
    assert len(fractions) > 3
    assert fractions == sorted(fractions)

    def cancel_midway(activity, fraction):
        if fraction >= 0.5:
            raise Cancelled

    with watched(cancel_midway), pytest.raises(Cancelled):
        read("a,b\n1,2\n")


def test_a_large_file_is_read_from_its_path(tmp_path, monkeypatch):
    path = tmp_path / "t.csv"
    path.write_text("a,b\n1,2\n")
    assert file_source(path).content == path.read_bytes()
    monkeypatch.setattr("kernelviz.data.reading.source.files.KEPT_BYTES", 4)
    source = file_source(path)
    assert source.content is None
    assert list(read_source(source)["b"]) == [2]
    path.unlink()
    with pytest.raises(KernelvizError, match="no such file"):
        read_source(source)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("size", range(200, 212))
def test_a_preview_reads_only_the_start(read, monkeypatch, encoding, size):
    source = read(("n,s\n" + '1,"é\né"\n' * 99).encode(encoding)).origin.source
    monkeypatch.setattr("kernelviz.data.reading.formats.dispatch.PREVIEW_BYTES", size)
    preview = read_source(replace(source, content=source.content + bytes(8)), preview_rows=3)
    assert (list(preview["s"]), preview.notes) == (["é\né"] * 3, ())


def test_null_characters_after_the_last_row(read):
    table = read(b"a,b\n1,2\n" + bytes(500))
    assert list(table["b"]) == [2]
    assert "line 3" in table.notes[0]


def test_pasted_cells():
    table = read_source(pasted_source("Item\tPrice\r\nTea, green\t€ 1,50\r\nJam\t€ 12,00\r\n"))
    assert (list(table["Item"]), list(table["Price"])) == (["Tea, green", "Jam"], [1.5, 12])


def test_mixed_line_ends_lose_no_row(read):
    assert list(read("a,b\r1,2\n3,4\r\n5,6\n")["a"]) == [1, 3, 5]


def test_a_large_file_read_in_parts_keeps_its_rows_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr("kernelviz.data.reading.source.files.KEPT_BYTES", 0)
    monkeypatch.setattr("kernelviz.data.reading.source.files._STEP_BYTES", 100_001)
    monkeypatch.setattr("kernelviz.data.reading.text.grid._PIECE_BYTES", 70_001)
    path, rows = tmp_path / "long.csv", range(60_000)
    path.write_text("a,b\n" + "".join(f"{row}.5,{row if row % 7 else ''}\n" for row in rows))
    table = read_table(path)
    assert table["a"].tolist() == [row + 0.5 for row in rows]
    assert np.array_equal(table["b"], [row if row % 7 else np.nan for row in rows], equal_nan=True)


@pytest.mark.parametrize("word", ["25°C", "5 µm", "£5", "naïve", "µg/m³", "5 ± 1", "m²"])
def test_one_western_sign_is_not_taken_for_another_script(read, word):
    assert read(f"name,v\n{word},1\nplain,2\n".encode("cp1252"))["name"][0] == word
