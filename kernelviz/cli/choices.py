"""The options that say how to read a file and what to do with it."""

import csv
import re
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields

from kernelviz.data.conditions import numbered_rows
from kernelviz.data.holdout import Holdout
from kernelviz.data.origin import DATE_ORDERS, FORMATS, KINDS, ReadOptions
from kernelviz.data.steps import DATE_UNITS, DERIVATIVES, SCALES
from kernelviz.data.target import TASKS
from kernelviz.document.document import BAND_LEVELS
from kernelviz.document.opening import Choices
from kernelviz.errors import KernelvizError
from kernelviz.kernels.function_files import run_file
from kernelviz.kernels.text import parse
from kernelviz.methods.models.base import Setting
from kernelviz.methods.models.registry import models
from kernelviz.methods.scoring.thresholds import RULES, Cutoff
from kernelviz.methods.scoring.validation import SCHEMES, Scheme, Validation
from kernelviz.methods.solvers.choosing import METHOD_KINDS, Method

_FIFTH, _SPREAD = "20%", "kennard-stone"
_STEPS = ("fill", "snv", "msc", "derivative", "window", "date_unit", "log_target")


def add_choices(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("choices (guessed where not given)").add_argument
    add("--kernel", metavar="TEXT", help='such as "rbf(sigma=2) + linear()"')
    add("--functions", action="append", metavar="FILE", help="run this Python file of kernels")
    add("--features", metavar="A,B", help='put a name with a comma in "quotes"')
    add(
        "--whole-table",
        action=BooleanOptionalAction,
        help="guess categories and dates as features too",
    )
    add("--target", metavar="C")
    # The reading options have a `labels` of their own.
    add("--labels", metavar="FILE", dest="labels_file", help="add its columns, by name or order")
    add("--task", choices=TASKS)
    add("--ridge", metavar="LAMBDA", type=float)
    add("--no-intercept", action="store_true")
    add("--method", choices=METHOD_KINDS, help="how the Gram matrix is factorised")
    add("--rank", type=int, metavar="N", help="approximate at this rank")
    add = parser.add_argument_group("model and validation").add_argument
    add("--model", choices=models(), help="for gp, --ridge is the variance of the noise")
    for flag, (_, about) in _model_flags().items():
        how = {"action": BooleanOptionalAction} if about.is_switch else {"type": float}
        meaning = about.spec.meaning.replace("%", "%%")
        add(f"--{flag}", dest=flag, help=meaning[:1].lower() + meaning[1:], **how)
    add("--log-target", action=BooleanOptionalAction)
    add("--validation", choices=SCHEMES)
    add("--folds", type=int, metavar="N")
    add("--group", metavar="A[,B]", help="rows that are equal in these columns stay in one fold")
    add(
        "--hold-out",
        metavar="N|COLUMN",
        help=f"the last N rows, a train/test column, {_FIFTH}%, or {_SPREAD}",
    )
    add("--refit", action=BooleanOptionalAction, help="predict new rows by a fit to all the rows")
    add("--horizon", type=_length, help='how far to forecast a series, such as "24 months"')
    add("--level", type=float, choices=BAND_LEVELS, help="of the forecast's band (0.95)")
    add("--optimise", choices=("likelihood", "loo"), nargs="?", const="likelihood")
    group = parser.add_argument_group("threshold, for the class of new rows")
    add = group.add_mutually_exclusive_group().add_argument
    add("--threshold", type=float, metavar="P", help="the least probability that gives the class")
    add("--recall", type=float, metavar="SHARE", help="choose it to find this share, such as 0.8")
    add("--miss-cost", type=float, metavar="N", help="choose it where a miss is N false alarms")
    group.add_argument("--positive", metavar="CLASS", help="the class to find (the rarest)")
    add = parser.add_argument_group("preparation").add_argument
    add("--scale", choices=SCALES)
    add("--compute", action="append", metavar="FORMULA", help='a new column: "r = water / cement"')
    add("--fill", action=BooleanOptionalAction, help="fill missing cells, and keep their rows")
    add("--log", metavar="A,B", help="features to put in logs")
    add("--snv", action=BooleanOptionalAction, help="standard normal variate, for spectra")
    add(
        "--msc", action=BooleanOptionalAction, help="multiplicative scatter correction, for spectra"
    )
    add("--derivative", type=int, choices=DERIVATIVES, help="Savitzky–Golay; 0 only smooths")
    add("--window", type=int, metavar="N", help="of that filter, in columns (11)")
    add("--date-unit", choices=DATE_UNITS)
    add("--exclude", metavar="3,10-20", help="rows to leave out, counted from 1")


def _model_flags() -> dict[str, tuple[str, Setting]]:
    return {
        about.flag or f"{kind}-{name}".replace("_", "-"): (model.key_of(name), about)
        for kind, model in models().items()
        for name, about in model.declared_settings().items()
    }


def add_reading(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading (worked out where not given)").add_argument
    add("--format", choices=FORMATS)
    add("--sheet", metavar="NAME", help="or a variable, a layer, or a file of an archive")
    add("--encoding", metavar="NAME", help="such as utf-16 or cp1252")
    add("--separator", metavar="CHARACTER", help="or tab, whitespace or none")
    add("--decimal", metavar="MARK", help='"." or ","')
    add("--skip-rows", type=int, metavar="N", help="lines above the header")
    add("--header", action=BooleanOptionalAction)
    add("--header-rows", type=int, metavar="N", help="rows of headings, which are joined")
    add("--transpose", action=BooleanOptionalAction, help="the samples are in the columns")
    add("--mirror", action=BooleanOptionalAction, help="complete a triangular matrix")
    add("--unit-rows", type=int, metavar="N", help="lines between the header and the data")
    add("--skip-footer", type=int, metavar="N")
    add("--skip-comments", action=BooleanOptionalAction)
    add("--skip-long-rows", action="store_true", default=None, help="those with too many cells")
    add("--row-names", action=BooleanOptionalAction)
    add("--percent-as-fraction", action=BooleanOptionalAction)
    add("--date-order", choices=DATE_ORDERS)
    add("--missing", action="append", metavar="CODE", help="read it as missing: --missing=-200")
    add("--keep", action="append", metavar="CODE", help="do not read it as missing")
    add("--kind", action="append", metavar="COLUMN=KIND", help=", ".join(KINDS))
    add("--merge-labels", action="append", metavar="COLUMN", help="those that nearly match")


def reading_from(arguments: Namespace) -> ReadOptions:
    given = {option.name: getattr(arguments, option.name, None) for option in fields(ReadOptions)}
    if any("=" not in text for text in arguments.kind or ()):
        raise KernelvizError("--kind takes COLUMN=KIND, such as zip=category.")
    given["kinds"] = [text.rsplit("=", 1) for text in arguments.kind or ()]
    return ReadOptions.from_json(given)


def choices_from(arguments: Namespace) -> Choices:
    for file in arguments.functions or ():
        if problem := run_file(file).problem:
            raise KernelvizError(problem)
    steps = {name: value for name in _STEPS if (value := getattr(arguments, name)) is not None}
    if arguments.log is not None:
        steps["log"] = _names(arguments.log)
    if arguments.exclude is not None:
        steps["excluded"] = numbered_rows(arguments.exclude)
    given = {
        name: value
        for flag, (name, _) in _model_flags().items()
        if (value := getattr(arguments, flag)) is not None
    }
    model, held = given | {"kind": arguments.model}, arguments.hold_out or None
    held = None if held in (_FIFTH, _SPREAD) else held
    if held and re.fullmatch(r"[\d.]+%", held):
        raise KernelvizError(f"A random hold-out is always {_FIFTH}, and cannot be {held}.")
    return Choices(
        kernel=None if arguments.kernel is None else parse(arguments.kernel),
        features=None if arguments.features is None else _names(arguments.features),
        target=arguments.target,
        task=arguments.task,
        scale=arguments.scale,
        lam=arguments.ridge,
        intercept=False if arguments.no_intercept else None,
        method=_method(arguments),
        model=tuple((name, value) for name, value in model.items() if value is not None),
        validation=_validation(arguments),
        holdout=held and (Holdout(int(held)) if held.isdecimal() else Holdout(column=held)),
        holds_out_fifth=arguments.hold_out == _FIFTH,
        refits=arguments.refit,
        cutoff=_cutoff(arguments),
        whole_table=bool(arguments.whole_table),
        horizon=arguments.horizon,
        level=arguments.level,
        computed=tuple(arguments.compute or ()),
        holds_out_spread=arguments.hold_out == _SPREAD,
        optimise=arguments.optimise,
        steps=tuple(steps.items()),
        reading=reading_from(arguments),
        labels=arguments.labels_file,
    )


def _cutoff(arguments: Namespace) -> Cutoff | None:
    values = arguments.threshold, arguments.recall, arguments.miss_cost
    for rule, value in zip(RULES, values, strict=True):
        if value is not None:
            return Cutoff(rule, value, arguments.positive)
    if arguments.positive is not None:
        raise KernelvizError("--positive goes with --threshold, --recall or --miss-cost.")
    return None


def _validation(arguments: Namespace) -> Validation | None:
    if (arguments.validation, arguments.folds, arguments.group) == (None, None, None):
        return None
    scheme: Scheme = arguments.validation or ("grouped" if arguments.group else "k-fold")
    if (scheme == "grouped") != (arguments.group is not None):
        raise KernelvizError("Grouped validation needs --group COLUMN, and no other takes it.")
    return Validation(scheme, 5 if arguments.folds is None else arguments.folds, arguments.group)


def _method(arguments: Namespace) -> Method | None:
    if arguments.rank is None:
        return arguments.method and Method(arguments.method)
    if arguments.method in ("exact", "sample"):
        raise KernelvizError(
            f"--rank is for an approximation, not for --method {arguments.method}."
        )
    return Method(arguments.method or "approximate", arguments.rank)


def _names(text: str) -> tuple[str, ...]:
    cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return tuple(name.strip() for name in cells if name.strip())


def _length(text: str) -> float | str:
    """A bare number is in the feature's own units."""
    try:
        return float(text)
    except ValueError:
        return text
