import pytest

from kernelviz.data.reading import read_table


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as the file t.csv."""

    def read_content(content):
        path = tmp_path / "t.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path)

    return read_content
