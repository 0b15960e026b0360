"""Gets a file's bytes, or says why it cannot."""

from pathlib import Path

from kernelviz.errors import KernelvizError
from kernelviz.progress import checkpoint

_OTHER_FORMATS = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook or another Office file",
    b"\x1f\x8b": "compressed with gzip",
    b"PAR1\x15": "a Parquet file",
    b"\x93NUMPY": "a NumPy array",
    b"%PDF-": "a PDF document",
}


def read_bytes(path: Path) -> bytes:
    checkpoint("Opening the file", 0.0)
    try:
        # Windows reports opening a folder as a lack of permission.
        if path.is_dir():
            raise KernelvizError("it is a folder, not a file.")
        if path.is_char_device() or path.is_block_device():
            raise KernelvizError("it is a device, not a file.")
        data = path.read_bytes()
    except KernelvizError:
        raise
    except FileNotFoundError:
        raise KernelvizError(f"there is no such file in {path.absolute().parent}.") from None
    except PermissionError:
        raise KernelvizError("permission is denied, or another program has locked it.") from None
    except (OSError, ValueError) as error:
        raise KernelvizError(f"{getattr(error, 'strerror', None) or error}.") from None
    for signature, description in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise KernelvizError(f"it is {description}, not text. Save it as CSV first.")
    return data
