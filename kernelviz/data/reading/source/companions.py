"""Finds the files that are opened together: a TU folder's, and the Embedding Projector's pair."""

import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from kernelviz.errors import KernelvizError

HIDDEN = re.compile(r"(?:^|/)(?:\._|__MACOSX)")
"""macOS keeps a file's attributes in a second file of such a name."""
METADATA = re.compile(r"(?i)(?:meta(?:data)?|labels)(?=[^/]*\.tsv$)")
_VECTORS = re.compile(r"(?i)(?:(?:feature_)?vec(?:tor)?|tensor|embedding)s?(?=[^/]*\.tsv$)")
_TU_PART = re.compile(r"_(A|graph_indicator|(graph|node|edge)_(labels|attributes))\.txt$")


def tu_stems(names: Iterable[str]) -> list[str]:
    edges = (name for name in names if name.endswith("_A.txt") and not HIDDEN.search(name))
    return [name.removesuffix("_A.txt") for name in edges]


def projector_pair(names: list[str]) -> list[str]:
    """The first vectors and metadata whose names are otherwise alike, as in a_vecs and a_meta."""
    metadata = {METADATA.sub("*", name): name for name in names if METADATA.search(name)}
    vectors = (name for name in names if not METADATA.search(name) and not HIDDEN.search(name))
    pairs = ([name, metadata.get(_VECTORS.sub("*", name), "")] for name in vectors)
    return next(filter(all, pairs), [])


def companions(path: Path) -> tuple[str, list[Path]] | None:
    """From a folder, or one of its files: a name for them all, and their paths."""
    try:
        path = path / "raw" if any(path.glob("raw/*_A.txt")) else path  # PyTorch Geometric's place
        folder = path if path.is_dir() else path.parent
        wanted = path == folder or _TU_PART.search(path.name) or _VECTORS.search(path.name)
        names = sorted(each.name for each in folder.iterdir() if each.is_file()) if wanted else []
    except (OSError, ValueError):
        return None  # Opening it gives the reason.
    own = [name for name in names if path in (folder, folder / name) or METADATA.search(name)]
    if pair := projector_pair(own):
        with (folder / pair[0]).open("rb") as file:
            if re.fullmatch(rb"(?:\xef\xbb\xbf)?[-+.0-9eE\s]+", file.read(200)):
                return pair[0], [folder / name for name in pair]
    stems = [stem for stem in tu_stems(names) if path == folder or path.name.startswith(f"{stem}_")]
    parts = [name for name in names if _TU_PART.sub("", name) in stems]
    if any(name.endswith("_graph_indicator.txt") for name in parts):
        return stems[0], [folder / name for name in parts]
    if stems and path == folder:
        raise KernelvizError(f"it has no “{stems[0]}_graph_indicator.txt”.")
    return None


def is_opened_with(other: str | PathLike[str], path: str | PathLike[str]) -> bool:
    found = companions(Path(path).expanduser())
    other = Path(other).expanduser()
    return found is not None and other.exists() and any(map(other.samefile, found[1]))
