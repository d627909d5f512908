"""One problem file, to be read again for many values of its constants."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from bayescli.model.errors import InputError, Source
from bayescli.model.labels import fold
from bayescli.model.problem import Constants, Problem
from bayescli.model.queries import Query
from bayescli.model.samples import ColumnReader
from bayescli.parse.nodes import Items, Node, Pairs, Scalar, is_empty, typed
from bayescli.parse.numbers import read_constants
from bayescli.parse.parameters import read_hypotheses
from bayescli.parse.problem import read_problem
from bayescli.parse.queries import read_query
from bayescli.parse.scope import Scope
from bayescli.parse.yaml_reader import read_yaml

Overrides = Mapping[str, Scalar]
# A mention under any other key, even one that is added later, counts as reaching more than the priors.
_PRIORS_OR_UNUSED = ("constants", "hypotheses", "priors", "title", "description", "source", "expect")


class Variants:
    def __init__(
        self,
        source: Source,
        overrides: Overrides,
        queries: Sequence[str],
        skip_invalid: bool,
        read_column: ColumnReader,
    ) -> None:
        self._read_column = read_column
        self._source = source
        self._overrides = overrides
        self._queries = [typed(query, "--query") for query in queries]
        self._skip_invalid = skip_invalid
        document = read_yaml(source)
        pairs = document.pairs if isinstance(document, Pairs) else []
        self._sections = {re.sub("[- ]", "_", fold(key.text)): node for key, node in pairs if any(_texts(node))}

    def constants(self, point: Overrides) -> Constants:
        return read_constants(self._sections.get("constants"), {**self._overrides, **point})

    def problem(self, point: Overrides) -> tuple[Problem, list[Query]]:
        """With all its queries."""
        problem = read_problem(
            self._source, {**self._overrides, **point}, self._skip_invalid, read_column=self._read_column
        )
        scope = Scope.of(problem.model)
        return problem, [*problem.queries, *(read_query(query, scope) for query in self._queries)]

    def reach_only_priors(self, names: Iterable[str]) -> bool:
        """Whether this is a table in which nothing but the priors names these constants."""
        if "hypotheses" not in self._sections or self._sections.keys() & {"parameters", "joint_prior"}:
            return False
        others = (node for key, node in self._sections.items() if key not in _PRIORS_OR_UNUSED)
        text = _plain("\n".join(text for node in [*others, *self._queries] for text in _texts(node)))
        return not any(re.search(rf"(?<![^\W\d]){re.escape(_plain(name))}(?!\w)", text) for name in names)

    def priors(self, constants: Constants) -> tuple[Fraction, ...] | None:
        """Of a table. None if there is anything to say about them, which is left to a reading of the whole file."""
        warnings: list[str] = []
        try:
            row = read_hypotheses(
                self._sections["hypotheses"], self._sections.get("priors"), Scope(constants), warnings
            ).prior
        except InputError:
            return None
        return row if isinstance(row, tuple) and not warnings else None


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("−", "-")


def _texts(node: Node) -> Iterator[str]:
    if isinstance(node, Scalar):
        yield from [] if is_empty(node) else [node.text]
        return
    for child in node.items if isinstance(node, Items) else (part for pair in node.pairs for part in pair):
        yield from _texts(child)
