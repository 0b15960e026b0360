import gzip
from pathlib import Path

import numpy as np
import pytest

from kernelviz.data.reading import read_table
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
        (gzip.compress(b"a,b\n1,2\n", mtime=0), "gzip"),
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


def test_unreadable_file(read, monkeypatch):
    def refuse(path):
        raise PermissionError

    monkeypatch.setattr(Path, "read_bytes", refuse)
    with pytest.raises(KernelvizError, match="permission"):
        read("a\n1\n")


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


def test_mixed_line_ends_lose_no_row(read):
    assert list(read("a,b\r1,2\n3,4\r\n5,6\n")["a"]) == [1, 3, 5]
