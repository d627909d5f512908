"""A labelled table, read in one pass."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from bayescli.data.blocks import Block
from bayescli.data.files import argument_blocks
from bayescli.data.intake import Intake
from bayescli.data.reader import note_doubts
from bayescli.data.training.blocks import Columns, Task, columns_of
from bayescli.data.training.column import Gathered
from bayescli.data.training.features import Choices, Feature, WantedToLearn
from bayescli.data.training.spool import Spool
from bayescli.data.training.strays import WITH_UNITS, have_units, stray_label_error
from bayescli.model import limits
from bayescli.model.errors import InputError, counted, listed, quoted, whole_file
from bayescli.model.labels import label_key
from bayescli.model.weights import Counts
from bayescli.parse.json_reader import read_json
from bayescli.parse.nodes import Pairs, Scalar, scalar_at, typed
from bayescli.parse.readings import looks_like_number

IDENTIFIER = "an identifier"
_SURE_ROWS = 200_000
_SURE_BLOCK_ROWS = 30_000
_NEARLY_ALL = 0.95
_RECORDS_TRIED = 1_000
_GENOTYPE = re.compile(r"(?:([a-z])\1)+")
_WARNINGS = {
    "unlabelled": ("row", "skipped {} whose class is blank or NA"),
    "bad": ("row", "skipped {} that could not be read"),
    "unreadable": ("value", "{} could not be worked out: taken as not observed"),
}

InOrder = Callable[[Iterable[Task]], Iterator[tuple[Task, Columns | None]]]


class Classes(NamedTuple):
    names: list[str]
    counts: Counts
    of_label: Counts  # for each spelling in the target column

    @property
    def entropy(self) -> float:
        """The log loss of the priors alone."""
        shares = self.counts / self.counts.sum()
        return float(-shares @ np.log(shares))


class Training:
    def __init__(self, choices: Choices, spool: Spool, skip_invalid: bool) -> None:
        self.wanted = WantedToLearn(choices)
        self.features: dict[Feature, Gathered] = {}
        self.target = Gathered(spool, None)
        self.position = ""
        self._spool = spool
        self._skip_invalid = skip_invalid
        self._intake = Intake(exact=False)
        self._left_out: Counter[str] = Counter()
        self._notices: list[str] = []
        self._file = whole_file("")

    @property
    def rows(self) -> int:
        return self.target.label_rows

    def warnings(self) -> list[str]:
        own = [
            text.format(counted(self._left_out[key], noun))
            for key, (noun, text) in _WARNINGS.items()
            if self._left_out[key]
        ]
        return [*dict.fromkeys(self.wanted.warnings), *self._intake.warnings(), *own, *self._notices]

    def read(self, pattern: str, in_order: InOrder) -> None:
        self._file = whole_file(pattern if pattern != "-" else "standard input")
        blocks = filter(None, argument_blocks(pattern, self.wanted))
        for block in blocks:
            if self._start(block):
                break
        tasks = (self._task(block) for block in blocks)
        for task, columns in in_order(tasks):
            self._add(task, columns or columns_of(task, *task.table()))
        if not self.rows:
            cause = f"there are no rows{' that have a class' * bool(self._left_out.total())} to learn from"
            raise InputError(
                cause, self._file, f"give a table with a header, and a column {quoted(self.wanted.target)}"
            )

    @cached_property
    def classes(self) -> Classes:
        """In order, each under its commonest spelling."""
        spellings = list(self.target.labels)
        seen = np.zeros(len(spellings), np.int64)
        for _, labels in self.target.chunks():
            seen += np.bincount(np.asarray(labels), minlength=len(seen))
        # In a genotype such as Aa, letter case is the meaning.
        has_genes = any(
            _GENOTYPE.fullmatch(text.lower()) and text not in (text.lower(), text.upper()) for text in spellings
        )
        keys = spellings if has_genes else list(map(label_key, spellings))
        names: dict[str, str] = {}
        for at in sorted(np.flatnonzero(seen).tolist(), key=lambda at: (-seen[at], spellings[at])):
            if names.setdefault(keys[at], spellings[at]) != spellings[at] and not self._notices:
                self._notices.append(f"took {quoted(spellings[at])} for the class {quoted(names[keys[at]])}")
        order = {key: at for at, key in enumerate(sorted(names, key=_natural))}
        of_label = np.array([order.get(key, 0) for key in keys])
        found = Classes([names[key] for key in order], np.bincount(of_label, seen).astype(np.int64), of_label)
        self._refuse_odd(found)
        return found

    def class_chunks(self) -> Iterator[Counts]:
        return (self.classes.of_label[labels] for _, labels in self.target.chunks())

    def leave_out(self, feature: Feature, reason: str) -> None:
        self.wanted.left_out[feature.name] = reason
        del self.features[feature]

    def _task(self, block: Block) -> Task:
        return Task(block, self.wanted, list(self.features), self._skip_invalid)

    def _start(self, block: Block) -> bool:
        """The first rows settle the features."""
        if block.layout is None:
            if not block.data.strip():
                return False
            self.wanted.columns(self._keys(block), block.place(0))
        table, repeats = self._task(block).table()
        if table.size:
            self.wanted.split_dates(table)
            self.features = {feature: self._gathered(feature) for feature in self.wanted.features}
            self._add(task := self._task(block), columns_of(task, table, repeats))
        return bool(table.size)

    def _gathered(self, feature: Feature) -> Gathered:
        return Gathered(self._spool, None if feature.is_as_written else self.wanted.readings, feature.is_measured)

    def _keys(self, block: Block) -> list[str]:
        lines = [(at, line) for at, line in enumerate(block.lines()[:_RECORDS_TRIED]) if line.strip()]
        if not lines[0][1].lstrip().startswith("{"):
            raise self.wanted.no_header_error(re.split(r"[,;\t|]", lines[0][1]), block.place(lines[0][0]))
        records = (read_json(line, typed(line, block.name, block.first_line + at)) for at, line in lines)
        return list(dict.fromkeys(key.text for one in records if isinstance(one, Pairs) for key, _ in one.pairs))

    def _add(self, task: Task, columns: Columns) -> None:
        table = cache(lambda: task.table()[0])

        def locate(name: str, row: int) -> Scalar:
            return scalar_at(table().place(row, name), table().columns[name].text(row) or "")

        classes = self.target.read(columns.classes, columns.notation, partial(locate, self.wanted.target))
        if self.target.fault and not self._skip_invalid:
            raise self.target.fault()
        is_kept = ~columns.is_bad & (classes.labels is not None and classes.labels >= 0)
        self.target.keep(classes, is_kept)
        if len(self.target.labels) > 4 * limits.CLASSES:
            raise self._too_many_classes()
        signs = set(columns.signs)
        for feature, column in list(self.features.items()):
            values = columns.features[feature.name]
            if not feature.is_asked_for and _are_all_words(values.texts, len(is_kept)):
                self.leave_out(feature, IDENTIFIER)
                continue
            column.keep(column.read(values, columns.notation, partial(locate, feature.name)), is_kept)
            signs |= column.signs if column.number_rows > column.label_rows else set()
            self._drop_identifier(feature, column)
        name = task.block.name
        signs |= self._intake.signs.get(name, set())
        if columns.has_stray_quotes or columns.notation.contradicted_mark(signs):
            note_doubts(table()._replace(signs=signs), name, self.wanted, self._intake)
        self._intake.signs[name] = signs
        self._intake.counts["header"] += columns.repeated_headers
        bad = int(columns.is_bad.sum())
        self._left_out.update(bad=bad, unreadable=columns.unreadable, unlabelled=int((~is_kept).sum()) - bad)
        self.position = f"{task.block.share:.0%} of {name}" if task.block.share else name

    def _drop_identifier(self, feature: Feature, column: Gathered) -> None:
        """Before its labels fill the memory."""
        different, rows = len(column.labels), column.label_rows
        is_past_limit = different > limits.LEARNT_VALUES
        if feature.is_asked_for and is_past_limit:
            cause = f"{quoted(feature.name)} goes past the limit of {limits.LEARNT_VALUES:,} different labels"
            raise InputError(cause, self._file, "leave it out")
        if not feature.is_asked_for and (is_past_limit or different >= _NEARLY_ALL * rows >= _SURE_ROWS):
            has_units = have_units(column.labels)
            if has_units and not self._skip_invalid:
                raise stray_label_error(feature, column)
            self.leave_out(feature, WITH_UNITS if has_units else IDENTIFIER)

    def _refuse_odd(self, classes: Classes) -> None:
        if len(classes.names) == 1:
            cause = f"{quoted(self.wanted.target)} has only one class, {listed(classes.names)}"
            raise InputError(cause, self._file, "a classifier needs rows of at least two")
        if len(classes.names) > limits.CLASSES or len(classes.names) > max(20, self.rows / 2):
            raise self._too_many_classes()

    def _too_many_classes(self) -> InputError:
        cause = f"{quoted(self.wanted.target)} has {len(self.target.labels):,} different values in {self.rows:,} rows"
        remedy = f"the limit is {limits.CLASSES:,} classes, of two rows each on average"
        return InputError(cause, self._file, f"{remedy}; to predict a measurement, see `bayes example curve-fitting`")


def _are_all_words(texts: Sequence[str | None], rows: int) -> bool:
    """Whether many rows each have a text of their own, which is not a number, with or without a unit."""
    if not len(texts) == rows >= _SURE_BLOCK_ROWS:
        return False
    return not (have_units(texts) or any(looks_like_number(text or "0") for text in texts[:100]))


def _natural(text: str) -> tuple[float, str]:
    return float(text) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text) else np.inf, text
