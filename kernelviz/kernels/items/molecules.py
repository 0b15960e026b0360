"""Molecules, written as SMILES. Recognising them needs nothing; all else needs RDKit."""

import re
from collections.abc import Sequence
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.extras import install_advice
from kernelviz.kernels.items.collection import Items
from kernelviz.kernels.items.counts import Counts, tallied
from kernelviz.progress import checkpoint

RADIUS, BITS = 2, 2048
FINGERPRINTS = f"Morgan fingerprints of radius {RADIUS}, folded to {BITS:,} bits"
INSTALL_ADVICE = f"Molecules need RDKit, which is the “chem” extra. {install_advice('chem')}"
SOURCE = f"""\
from rdkit.Chem import MolFromSmiles, rdFingerprintGenerator

morgan = rdFingerprintGenerator.GetMorganGenerator(radius={RADIUS}, fpSize={BITS})
return np.array([morgan.GetFingerprintAsNumPy(MolFromSmiles(each)) for each in smiles], float)"""

_ATOM = r"(?:\[[A-Za-z0-9@+:*-]+\]|Br|Cl|[BCNOPSFIbcnops*])"
_SMILES = re.compile(rf"{_ATOM}(?:{_ATOM}|[0-9%=#$:/\\().@+-])*")
_STRUCTURE = re.compile(r"[=#(\[]|([0-9]).+\1")
"""A bond, a branch, a bracket or a ring: what a word or a code of the same letters lacks."""
_LOOKED_AT, _LONGEST = 200, 5000


def has_rdkit() -> bool:
    return find_spec("rdkit") is not None


def are_smiles(texts: Sequence[str], name: str = "") -> bool:
    """By their look. A few may be mistyped, and under a heading that says SMILES, up to half."""
    some = [text.strip() for text in texts[:: 1 + len(texts) // _LOOKED_AT]]
    fitting = [text for text in some if _SMILES.fullmatch(text)]
    if "smiles" in name.lower():
        return 2 * len(fitting) >= len(some) > 0
    has_structure = 5 * sum(bool(_STRUCTURE.search(text)) for text in fitting) >= len(some) > 0
    return has_structure and len(fitting) >= 0.8 * len(some)


def _chemistry() -> Any:
    if not has_rdkit():
        raise KernelvizError(INSTALL_ADVICE)
    from rdkit import Chem

    return Chem


def _parsed(smiles: str, is_checked: bool = True) -> Any:
    """RDKit would take the text after a space as a name, and so read half a mistyped molecule."""
    chem, smiles = _chemistry(), smiles.strip()
    if not 0 < len(smiles) <= _LONGEST or not smiles.isascii() or " " in smiles.partition(" |")[0]:
        return None
    from rdkit.rdBase import BlockLogs

    with BlockLogs():
        return chem.MolFromSmiles(smiles, is_checked)


def problem_with(smiles: str) -> str:
    if _parsed(smiles) is not None:
        return ""
    if (unchecked := _parsed(smiles, is_checked=False)) is None:
        return "look for a stray letter or space, or a ring or bracket left open"
    from rdkit.rdBase import BlockLogs

    with BlockLogs():
        problems = _chemistry().DetectChemistryProblems(unchecked)
    return " ".join(problems[0].Message().split()) if problems else "it is no possible molecule"


def fingerprints(items: Items) -> tuple[Counts, np.ndarray]:
    """Each molecule's bits, and how many it has. That is NaN for a SMILES that cannot be read."""

    def counted() -> tuple[Counts, np.ndarray]:
        _chemistry()
        from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

        morgan, bits = GetMorganGenerator(radius=RADIUS, fpSize=BITS), []
        for place, smiles in enumerate(items.objects):
            checkpoint("Fingerprinting", place / len(items))
            molecule = _parsed(smiles)
            bits.append([] if molecule is None else morgan.GetFingerprint(molecule).GetOnBits())
        sizes = np.array(list(map(len, bits)))
        owners, flat = np.repeat(np.arange(len(bits)), sizes), [b for each in bits for b in each]
        matrix = tallied(owners, np.array(flat, int), (len(bits), BITS))
        return Counts(matrix, "bit {}".format), np.where(sizes > 0, sizes, np.nan)

    return items.kept("fingerprints", counted)


@lru_cache(maxsize=256)
def structure_svg(smiles: str, width: int, height: int) -> str:
    """Empty if it cannot be drawn."""
    if not has_rdkit() or len(smiles) > 500 or (molecule := _parsed(smiles)) is None:
        return ""
    try:
        from rdkit.Chem.Draw import rdMolDraw2D
    except ImportError:  # Its drawing needs X libraries that a bare Linux lacks.
        return ""
    drawer = rdMolDraw2D.MolDraw2DSVG(width, height)
    rdMolDraw2D.PrepareAndDrawMolecule(drawer, molecule)
    drawer.FinishDrawing()
    return str(drawer.GetDrawingText())
