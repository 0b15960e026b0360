"""The commands' facts as lines for a terminal, or as JSON."""

import json
import sys
from collections.abc import Callable, Iterable
from typing import Any

from kernelviz.errors import counted, elided, listing, shorten
from kernelviz.methods.models.registry import models
from kernelviz.methods.tuning.descriptions import idea_of

_PRINTED_KERNELS, _PRINTED_CLASSES = 10, 20
_VALIDITY = {
    "by-construction": "valid by construction",
    "on-this-sample": "PSD on this sample",
    "not-psd": "not PSD",
}


def print_facts(
    facts: dict[str, Any], as_json: bool, lines: Callable[[Any], Iterable[str]]
) -> None:
    if as_json:
        print(json.dumps(facts, allow_nan=False))
        return
    print(*map(printable, lines(facts)), sep="\n")
    print_notes(facts["notes"])


def print_notes(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        print(f"note: {printable(elided(note))}", file=sys.stderr)


def printable(text: str) -> str:
    """Control characters in a file's text must not reach the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def inspection_lines(facts: dict[str, Any]) -> Iterable[str]:
    yield f"{counted(facts['rows'], 'row')}, {counted(len(facts['columns']), 'column')}"
    names = [shorten(column["name"]) for column in facts["columns"]]
    width = max(6, *map(len, names))
    yield f"{'column':{width}}  {'kind':8}  {'count':>9}  mean, or classes"
    for name, column in zip(names, facts["columns"], strict=True):
        about = _classes(column) if column["mean"] is None else f"{column['mean']:.6g}"
        yield f"{name:{width}}  {column['kind']:8}  {column['count']:9,}  {about}".rstrip()


def _classes(facts: dict[str, Any]) -> str:
    counts = facts.get("classes", {}).items()
    return listing((f"“{shorten(label)}” ({count:,})" for label, count in counts), _PRINTED_CLASSES)


def report_lines(facts: dict[str, Any]) -> Iterable[str]:
    values = facts["eigenvalues"]
    leading = ", ".join(f"{value:.6g}" for value in values[:5])
    shares = (f"PC{n} {share:.1%}" for n, share in enumerate(facts["kpca"]["explained"], 1))
    yield f"rows         {facts['rows']:,}"
    yield f"features     {listing(map(shorten, facts['features']))}"
    if "classes" in facts:
        yield f"classes      {_classes(facts)}"
    yield f"kernel       {facts['kernel']}"
    yield f"validity     {_VALIDITY[facts['validity']]}"
    yield f"eigenvalues  {leading}" + (f", …, {values[-1]:.3g}" if len(values) > 5 else "")
    yield f"rank         {facts['rank']:,}"
    yield f"kernel PCA   {', '.join(shares)}"
    if ridge := facts["ridge"]:
        how = "leave-one-out" if any(name.startswith("loo") for name in ridge) else "training"
        scores = {name.split("_", 1)[-1]: value for name, value in ridge.items()}
        model = models()[ridge.get("model", "ridge")]
        penalty = "" if model.penalty_setting else f", {model.penalty.symbol} = {ridge['lambda']:g}"
        is_superseded = how != "training" and "validation" in ridge
        own = "" if is_superseded else f": {how} {score_line(scores)}"
        yield f"{model.kind:13}{shorten(facts['target'])}{penalty}{own}"
        if "log_likelihood" in ridge:
            yield f"likelihood   ln p(y) = {ridge['log_likelihood']:.3f}"
        if found := ridge.get("validation"):
            yield f"validation   {found['scheme']}: {score_line(found)}"
        if found := ridge.get("held_out"):
            yield f"held out     {found['rows']:,} rows: {score_line(found)}"
        if found := facts.get("errors"):
            yield f"errors       {found['of']}: MAE {found['mae']:.4g}, bias {found['bias']:.4g}"
        if found := ridge.get("backtest"):
            other = found["baseline"]
            sizes = (
                f"{n.upper()} {found[n]:.4g} against {other[n]:.4g}" for n in other if n != "name"
            )
            yield f"backtest     {', '.join(sizes)} for {other['name']}"


def score_line(scores: dict[str, float]) -> str:
    return (
        f"RMSE {scores['rmse']:.6g}" if "rmse" in scores else f"accuracy {scores['accuracy']:.1%}"
    )


def search_lines(facts: dict[str, Any]) -> Iterable[str]:
    found = facts["candidates"]
    yield f"{counted(len(found), 'kernel')} for {facts['target']}; a higher score is better"
    best: dict[object, dict[str, Any]] = {}
    for each in found:
        best.setdefault(idea_of(each["description"]), each)
    for place, each in enumerate([*best.values()][:_PRINTED_KERNELS], 1):
        yield f"{place:2}  {each['score']:9.1f}  {each['description']}"
        yield f"{'':15}{each['kernel']}, noise {each['noise']:g}"
