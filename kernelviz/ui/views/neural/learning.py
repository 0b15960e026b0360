"""Learned representations: few-shot episodes, pretrained text features, and a learned metric."""

from functools import partial

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.table import Table
from kernelviz.document import edits, language
from kernelviz.document.document import Document, Option
from kernelviz.engine.lessons import heads, theory
from kernelviz.engine.pictures.gram_pictures import Scatter, scatter
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request, given
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.methods import transformer
from kernelviz.methods.neural.few_shot import EPISODES, LEARNERS, FewShot, few_shot, tf_idf
from kernelviz.methods.neural.metric import Metric, learned_metric
from kernelviz.methods.theory.suiting import UnsuitedData
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.views.lesson_view import LessonView
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.neural.base import ModelView
from kernelviz.ui.views.stand_ins import StandIn
from kernelviz.ui.widgets.basics import Choice, button

_MOST_WAYS = 10

WAYS = Option("few_shot.ways", 5, range(2, _MOST_WAYS + 1))
COLUMN = Option("few_shot.text", None, str)
SIZE = Option("metric.size", 2, (2, 4, 8))

_ROWS = 800


def _classes(data: Dataset) -> np.ndarray:
    if data.required_target().classes is None:
        raise UnsuitedData("Episodes need a target of classes.", "digits")
    return data.required_target().values


def _on_rows(kernel: Kernel, data: Dataset, ways: int) -> FewShot:
    classes, matrix, features = _classes(data), gram(kernel, data.points), data.points.values
    if data.points.has_items:
        values, vectors = np.linalg.eigh((matrix + matrix.T) / 2)
        features = vectors * np.sqrt(np.maximum(values, 0))
    return few_shot(matrix, features, classes, ways)


def _draw(sketch: Sketch, found: FewShot, dashed: bool = False, named: bool = True) -> None:
    for place, (accuracy, reach) in enumerate(
        zip(100 * found.accuracy, 100 * found.interval, strict=True)
    ):
        sketch.band(np.array(found.shots), accuracy - reach, accuracy + reach, nth_colour(place))
        sketch.line(
            found.shots,
            accuracy,
            nth_colour(place),
            LEARNERS[place] if named else "",
            dashed=dashed,
        )


class FewShotView(LessonView):
    key = "episodes"
    title = "From a few examples"
    formula = r"N\text{ classes, }K\text{ examples of each, and new rows to label}"
    wishes, sample = ("classes",), "wine"
    explanation = (
        "Ridge uses your kernel. Prototypes take the nearest class mean, and attention a softmax of"
        " cosines. With so few examples, the features matter more than the learner."
    )
    found = need(
        lambda plan: Request(
            _on_rows, plan.document.kernel, theory.rows(plan, _ROWS), plan.document.option(WAYS)
        )
    )
    data = need(lambda plan: theory.rows(plan, _ROWS))

    def set_up(self) -> None:
        self.ways = Choice("Classes in an episode", partial(self.session.set_option, WAYS))
        self.add_controls(self.ways)
        self._show_ways(_MOST_WAYS, self.session.document.option(WAYS))

    def _show_ways(self, classes: int, chosen: int) -> None:
        counts = range(2, min(classes, _MOST_WAYS) + 1)
        self.ways.show_choices(((f"{count}-way", count) for count in counts), chosen)

    def draw_without(self) -> None:
        self._show_ways(_MOST_WAYS, self.session.document.option(WAYS))

    def compose(self, sketch: Sketch) -> None:
        found = self.found
        self._show_ways(found.classes, found.ways)
        _draw(sketch, found)
        sketch.axes("shots", "accuracy, %")
        remarks = [
            "Bands: 95% over the episodes.",
            "All three work in your kernel's feature space." if self.data.points.has_items else "",
            self.sampled(len(self.data)),
        ]
        self.say(
            f"{found.ways}-way, {EPISODES} episodes · chance is {1 / found.ways:.0%}", *remarks
        )


def _text_columns(table: Table) -> list[str]:
    return [
        column.name
        for column in table.fields
        if column.kind == "text" and column.role in (None, "string")
    ]


def _column(document: Document) -> str | None:
    names = _text_columns(document.table)
    return document.option(COLUMN) if document.option(COLUMN) in names else next(iter(names), None)


def _on_text(
    data: Dataset, name: str | None, ways: int, model: str | None = None, _: bool = True
) -> FewShot:
    if name is None:
        raise UnsuitedData("This needs a column of text.", "sentences")
    column = data.table.column(name)
    data = data.take(np.flatnonzero(~column.missing[data.rows]))
    texts, classes = [column.cell_text(row) for row in data.rows], _classes(data)
    features = (
        tf_idf(texts) if model is None else transformer.embeddings_of(texts, model).astype(float)
    )
    return few_shot(features @ features.T, features, classes, ways)


def _text_episodes(plan: Plan, *model: str | bool) -> Request[FewShot]:
    data, document = theory.rows(plan, _ROWS // 2), plan.document
    return Request(_on_text, data, _column(document), document.option(WAYS), *model)


class TextView(ModelView):
    key = "transfer"
    title = "Words against pretrained features"
    formula = r"k(a,b)=e(a)^\top e(b)"
    wishes, sample = ("text", "classes"), "sentences"
    explanation = (
        "Counts of words see only the words that two texts share. A pretrained model knows that"
        " others mean the same. Embed puts any kernel on top, and the workspace keeps the vectors."
    )
    priority = 7
    words = need(_text_episodes)

    @need
    def pretrained(self, plan: Plan) -> Request[FewShot | None]:
        has_model = heads.model_in_use(plan.document) is not None
        return _text_episodes(plan, *heads.readiness(plan.document)) if has_model else given(None)

    data = need(lambda plan: theory.rows(plan, _ROWS // 2))

    def set_up(self) -> None:
        self.column = Choice("The text column", partial(self.session.set_option, COLUMN), 6)
        self.embed = button(
            "Embed", "Make this column's sentence embeddings the features", self._embed
        )
        self.add_controls(self.column, self.embed)

    def follow(self, document: Document) -> None:
        names = _text_columns(document.table)
        self.column.show_choices(((name, name) for name in names), _column(document))
        self.column.setVisible(len(names) > 1)
        self.embed.setEnabled(bool(names))

    def stand_in(self) -> StandIn | None:
        if self.pretrained is None and not self.lacks(self.plan.document):
            return self.without_model("counts of words alone")
        return super().stand_in()

    def sources(self) -> list[str]:
        return [self.model_name()] if self.has_result and self.pretrained else []

    def _embed(self) -> None:
        session, asked = self.session, self.session.document

        def adopt(made: Document) -> None:
            if session.document.table is asked.table:
                session.edit("Embed the text", lambda _: made)

        work = partial(
            language.with_embeddings, asked, str(_column(asked)), asked.option(heads.MODEL)
        )
        session.tasks.run("Embedding", work, adopt, is_long=True)

    def compose(self, sketch: Sketch) -> None:
        words, pretrained = self.words, self.pretrained
        _draw(sketch, words, dashed=True, named=pretrained is None)
        summary = f"Ridge from one example: {words.accuracy[0, 0]:.0%} by words"
        if pretrained:
            _draw(sketch, pretrained)
            summary += f", {pretrained.accuracy[0, 0]:.0%} pretrained"
        sketch.axes("shots", "accuracy, %")
        self.say(
            summary,
            "Dashed: words. Solid: pretrained." if pretrained else "",
            f"Chance is {1 / words.ways:.0%}.",
            self.sampled(len(self.data)),
        )


def _metric(plan: Plan) -> Request[Metric]:
    return Request(learned_metric, plan.all_data, plan.document.option(SIZE))


class BeforeView(LessonView):
    key = "before-metric"
    title = "Before"
    formula = r"k(x,z)=\exp(-\Vert x-z\Vert^2/2\sigma^2)"
    wishes, sample = ("numbers", "classes"), "wine"
    explanation = (
        "Plain distance counts every column, whether or not it tells the classes apart."
        " The score uses them all; the picture shows two directions."
    )
    has_rows = True
    side = 0
    learned = need(_metric)

    @need
    def rows(self, plan: Plan) -> Request[Scatter]:
        xy = Request(tuple.__getitem__, _metric(plan).part("places"), self.side)
        return scatter(plan, xy, self.plot.zoom, _metric(plan).part("test"))

    def compose(self, sketch: Sketch) -> None:
        metric = self.learned
        self.draw_rows(self.rows)
        sketch.axes("first direction", "second direction", margin=0)
        rows = (
            f"These {len(metric.test):,} rows are held out; {len(metric.learned_from):,}"
            " others were learned from."
        )
        if self.side and not metric.is_kept:
            rows = "No metric was a clear gain on the training rows, so the plain distance stays."
        self.say(f"Held-out accuracy {metric.accuracies[self.side]:.1%}", rows)


class AfterView(BeforeView):
    key = "after-metric"
    title = "After learning a metric"
    formula = r"k(x,z)=\exp(-\Vert Ax-Az\Vert^2/2\sigma^2)"
    explanation = (
        "A holds a scale for each column, and a few blends of the columns, chosen to make the"
        " labels likely. Learn does this and more."
    )
    side = 1

    def set_up(self) -> None:
        self.add_choice(SIZE, "Directions", {size: f"{size} directions" for size in (2, 4, 8)})
        self.use = button("Use", "Put this map into the builder", self._use)
        self.add_controls(self.use)

    def follow(self, document: Document) -> None:
        self.use.setEnabled(not self.lacks(document))

    def _use(self) -> None:
        if self.has_result and not self.lacks(self.plan.document):
            self.session.edit(
                "Use the metric",
                partial(edits.set_recipe, recipe=self.learned.recipe, is_tuned=True),
            )
