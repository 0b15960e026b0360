"""Recognises a label in another spelling."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal

from kernelviz.errors import listing

# Spaces, accents, unseen characters, and punctuation at either end. A sign, as in A+ or −1, counts.
_IGNORED = re.compile(r"""[\s\u0300-\u036f\u00ad\u200b-\u200f\ufeff]|[.,;:!'"。]+$|^['"]+""")
_NUMBER = re.compile(r"[+-]?[0-9]{1,25}(?:[.,][0-9]{1,25})?")


def loose_key(label: str) -> str:
    """The same for labels that differ only in how they are written."""
    return _IGNORED.sub("", unicodedata.normalize("NFKD", label).casefold()) or label


def _meaning(label: str) -> object:
    key = loose_key(label)
    return Decimal(key.replace(",", ".")) if _NUMBER.fullmatch(key) else key


def respellings(labels: Iterable[str], known: Sequence[str]) -> dict[str, str]:
    """Each label that is not known, and the known one that it spells, if there is just one."""
    exact = set(known)
    if not (strange := [label for label in labels if label not in exact]):
        return {}
    alike = defaultdict(list)
    for label in known:
        alike[_meaning(label)].append(label)
    return {label: same[0] for label in strange if len(same := alike[_meaning(label)]) == 1}


def respelling_note(column: str, taken: dict[str, str]) -> str:
    pairs = (f"“{new[:40]}” as “{known[:40]}”" for new, known in taken.items())
    return f"In “{column}”, labels were matched to the training rows' spelling: {listing(pairs)}."
