import copy
import json

import pytest

from kernelviz.data.origin import Note, ReadOptions
from kernelviz.errors import KernelvizError


def test_options_survive_json():
    options = ReadOptions(
        separator="tab", header=False, skip_rows=0, missing=-200.0, kinds={"a": "text"}
    )
    written = json.loads(json.dumps(options.to_json()))
    assert written == {
        "separator": "\t",
        "skip_rows": 0,
        "header": False,
        "missing": ["-200"],
        "kinds": [["a", "text"]],
    }
    assert ReadOptions.from_json(written) == options


@pytest.mark.parametrize(
    "values",
    [
        {"format": "csv?"},
        {"encoding": "zlib"},
        {"separator": '"'},
        {"skip_rows": -1},
        {"header": "yes"},
        {"kinds": ["a"]},
        {"seperator": ","},
    ],
)
def test_bad_options_are_named(values):
    with pytest.raises(KernelvizError, match=next(iter(values))):
        ReadOptions.from_json(values)


def test_a_note_is_text_that_keeps_its_reversal():
    note = copy.deepcopy(Note("Guessed.", "Undo", ReadOptions(header=True)))
    assert (json.dumps(note), note.action, note.options.header) == ('"Guessed."', "Undo", True)
