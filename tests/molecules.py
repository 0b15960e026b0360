"""A small table of molecules, whose target RDKit computes."""

import pandas as pd
import pytest

CHAINS = ["C" * length for length in range(1, 9)]
SMILES = [chain + end for end in ("O", "N", "Cl", "C(=O)O", "c1ccccc1") for chain in CHAINS]


def molecule_table():
    chem = pytest.importorskip("rdkit.Chem")
    from rdkit.Chem.rdMolDescriptors import CalcTPSA

    areas = [CalcTPSA(chem.MolFromSmiles(each)) for each in SMILES]
    return pd.DataFrame(
        {"batch": [n % 3 + 0.5 for n in range(40)], "structure": SMILES, "area": areas}
    )
