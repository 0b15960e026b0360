import pytest

from kernelviz.data.reading import read_source, read_table


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as the file t.csv."""

    def read_content(content, **options):
        path = tmp_path / "t.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read_content


@pytest.fixture
def reverse():
    """Read a table again as the note that holds these words offers to."""

    def read_again(table, words):
        (note,) = [note for note in table.notes if words in note]
        assert note.action
        return read_source(table.origin.source, note.options)

    return read_again
