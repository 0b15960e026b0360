"""The part of an exported script that reads and prepares the rows.

Users' text enters the source only through `repr`, and never in a comment.
"""

from collections.abc import Iterable, Iterator, Sequence

from kernelviz.data.computed import inputs_of, sources_of
from kernelviz.data.preparation import Dataset
from kernelviz.data.spectra import SAVGOL_DEGREE, Pretreatment, needed_columns
from kernelviz.data.table import Column, unused_name
from kernelviz.export.cells import as_text
from kernelviz.export.script_items import as_written, numbering_steps
from kernelviz.kernels.expression import CONSTANTS, Call, Term, parse_formula

_DATES = {
    "years": """
def as_number(dates):
    \"\"\"Calendar years, with a fraction.\"\"\"
    dates = pd.to_datetime(dates, format="ISO8601")
    elapsed = dates - dates.dt.to_period("Y").dt.start_time
    return dates.dt.year + elapsed / pd.Timedelta(days=1) / (365 + dates.dt.is_leap_year)
""",
    "other": """
def as_number(dates):
    elapsed = pd.to_datetime(dates, format="ISO8601") - pd.Timestamp("1970-01-01")
    return elapsed / pd.Timedelta({unit}=1)
""",
}


def columns_of(data: Dataset) -> list[Column]:
    """The rows in use: their numbers, their features and their target."""
    names = [*needed_columns(data.table, data.transform.preparation)]
    names += [data.target.name] if data.target else []
    items = {feature.name: feature.items for feature in data.points.features}
    columns = [as_written(data.table.column(n), items.get(n)).take(data.rows) for n in names]
    return [Column(unused_among("row", columns), "number", data.rows + 1), *columns]


def unused_among(name: str, columns: Sequence[Column]) -> str:
    return unused_name(name, {column.name for column in columns})


def _listed(name: str, items: Iterable[object]) -> str:
    texts = [f"{item!r}," for item in items]
    if len(line := f"{name} = [{' '.join(texts).removesuffix(',')}]") <= 100:
        return line
    lines = ["   "]
    for text in texts:
        if len(lines[-1]) + len(text) > 99:
            lines.append("   ")
        lines[-1] += f" {text}"
    return "\n".join([f"{name} = [", *lines, "]"])


def loading(data: Dataset, columns: list[Column], file_name: str) -> str:
    lines = [_listed("features", data.points.names)]
    lines += [f"target = {data.target.name!r}"] if data.target else []
    labels = [column for column in columns if column.is_labels]
    options = ['keep_default_na=False, na_values=[""]']
    if labels:
        options.append(f"dtype={{{', '.join(f'{c.name!r}: str' for c in labels)}}}")
    if any(as_text(column.name) != column.name or not column.name for column in columns):
        options.append(f"header=0, names={[column.name for column in columns]!r}")
    arguments = "".join(
        f"    {each},\n" for each in [f"Path(__file__).with_name({file_name!r})", *options]
    )
    lines.append(f"data = pd.read_csv(\n{arguments})")
    for column in labels:
        if guarded := {as_text(text): text for text in column.levels if as_text(text) != text}:
            lines.append(f"data[{column.name!r}] = data[{column.name!r}].replace({guarded!r})")
    return "\n".join(lines)


def preparing(data: Dataset, sample_flag: str | None) -> str:
    """Defines `prepare(rows)`, with the statistics of `data`, and makes `X`."""
    text = f"{_treating(data)}\n\n\n{_encoding(data)}\n\n\n"
    if sample_flag:
        text += f"data = data[data[{sample_flag!r}]]  # the seeded sample that kernelviz used\n"
    return text + "X = prepare(data)"


def _categories(data: Dataset) -> dict[str, list[str]]:
    return {f.name: list(f.levels) for f in data.points.features if f.levels}


def _treating(data: Dataset) -> str:
    """Defines `treated(rows)`: every step before standardising."""
    transform, preparation = data.transform, data.transform.preparation
    numeric, unit = list(data.axes), preparation.date_unit
    categories = _categories(data)
    dates = [name for name, axis in data.axes.items() if axis.date_unit]
    head = [_DATES.get(unit, _DATES["other"]).format(unit=unit).strip() + "\n\n"] if dates else []
    neighbours = list(needed_columns(data.table, preparation)[len(preparation.features) :])
    taken = f"features + {neighbours!r}" if neighbours else "features"
    steps = [*_computing(data), f"rows = rows[{taken}].copy()"]
    steps += [f"rows[{name!r}] = as_number(rows[{name!r}])" for name in dates]
    if transform.fills:
        fills = {
            name: categories[name][int(fill)] if name in categories else fill
            for name, fill in transform.fills.items()
            if name not in categories or fill >= 0  # Otherwise a gap matches no label.
        }
        steps.append(f"rows = rows.fillna({fills!r})  # as kernelviz fills them")
    logged = [name for name in numeric if name in preparation.log]
    if logged := logged + (neighbours if set(transform.spectrum[:1]) <= set(logged) else []):
        steps.append(f"rows[{logged!r}] = np.log(rows[{logged!r}])")
    if pretreatment := transform.pretreatment:
        is_all = list(pretreatment.channels) == data.points.names
        head.append("spectrum = features" if is_all else _listed("spectrum", pretreatment.channels))
        steps += _pretreating(pretreatment)
        steps += ["rows = rows[features].copy()"] if neighbours else []
    parts = ["\n".join(head)] if head else []
    return "\n\n\n".join([*parts, _function("treated", [*steps, "return rows"])])


def _pretreating(pretreatment: Pretreatment) -> Iterator[str]:
    preparation, kept = pretreatment.preparation, pretreatment.kept
    yield "S = rows[spectrum].to_numpy(float, copy=True)"
    if preparation.snv or preparation.msc:
        yield "own = S" if len(kept) == len(pretreatment.channels) else f"own = S[:, {kept!r}]"
        if pretreatment.reference is None:
            yield "gain = own.std(axis=1, ddof=1, keepdims=True)  # standard normal variate"
        else:
            yield f"r = np.array({pretreatment.reference.tolist()!r})"
            yield "gain = own @ r[:, None] / (r @ r)  # multiplicative scatter correction"
        yield "S = (S - own.mean(axis=1, keepdims=True)) / np.where(gain, gain, np.inf)"
    settings = f"{preparation.window}, {SAVGOL_DEGREE}, deriv={preparation.derivative}"
    for a, b in pretreatment.runs if preparation.derivative is not None else ():
        yield f"S[:, {a}:{b}] = savgol_filter(S[:, {a}:{b}], {settings})"
        if preparation.derivative == SAVGOL_DEGREE:
            half = preparation.window // 2
            yield f"S[:, {a}:{a + half}] = S[:, {b - half}:{b}] = 0  # only copies"
    yield "rows[spectrum] = S"


def _computing(data: Dataset) -> Iterator[str]:
    """New rows need only the columns that a formula uses."""
    table, features = data.table, data.points.names
    used = {
        *features,
        *(
            name
            for each in features
            if table.column(each).formula
            for name in sources_of(each, table)
        ),
    }

    def source(term: Term) -> str:
        if isinstance(term, Call):
            call = f"np.{term.operation.__name__}({', '.join(map(source, term.arguments))})"
            return f"1.0 * {call}" if term.operation.types[0].endswith("?") else call
        if isinstance(term, str):
            return f"rows[{term!r}]" if term in table else repr(CONSTANTS[term])
        return repr(term)

    for column in (each for each in table.fields if each.formula and each.name in used):
        inputs = inputs_of(column, table)
        if all(table.column(name).kind == "number" for name in inputs):
            yield f"if set({list(inputs)!r}) <= set(rows):"
            values = source(parse_formula(column.formula))
            yield f"    rows = rows.assign(**{{{column.name!r}: {values}}})"


def _encoding(data: Dataset) -> str:
    """Defines `prepare(rows)`, which goes on from `treated` to an array."""
    numeric, categories, parts = list(data.axes), _categories(data), []
    final = ["rows = treated(rows)", *numbering_steps(data.points.features)]
    if numeric and data.transform.preparation.standardises(data.table):
        names = (
            "numeric = features" if numeric == data.points.names else _listed("numeric", numeric)
        )
        parts.append(f"{names}\nscaler = StandardScaler().fit(treated(data)[numeric])")
        final.append("rows[numeric] = scaler.transform(rows[numeric])")
    if categories:
        final += [
            f"levels = {categories!r}",
            "return np.column_stack([",
            "    rows[[name]].to_numpy(str) == levels[name] if name in levels else rows[name]",
            "    for name in features",
            "]).astype(float)",
        ]
    else:
        final.append("return rows.to_numpy(float)")
    return "\n\n\n".join([*parts, _function("prepare", final)])


def _function(name: str, lines: list[str]) -> str:
    return f"def {name}(rows):" + "".join(f"\n    {line}" for line in lines)
