"""A problem, for Python programs."""

import os
from collections.abc import Mapping
from typing import Any

from bayescli.api.belief import Belief
from bayescli.api.calls import as_text, public_call, source_options
from bayescli.api.loading import parsed_problem
from bayescli.model import problem as parsed
from bayescli.model.errors import Source
from bayescli.model.method import Method
from bayescli.parse.files import read_source


class Problem:
    """What `load` and `loads` return."""

    def __init__(self, source: Source, constants: Mapping[str, object] | None) -> None:
        settings = [f"{name}={as_text(value)}" for name, value in (constants or {}).items()]
        with public_call():
            self._parsed: parsed.Problem = parsed_problem(source, settings)

    @property
    def title(self) -> str:
        return self._parsed.title

    def observe(
        self,
        *observations: object,
        data: Any = None,
        append: bool = False,
        exact: bool = False,
        method: str = "",
        seed: int = 0,
        budget: int = 1,
        keep_rows: bool = True,
    ) -> Belief:
        """As `bayes run` does: observations and `data` replace the problem's own, unless `append` is set.

        An observation is text, a number, a dict of fields, or a list of those. `data` is a path, a list of paths, or a
        table such as a DataFrame or a dict of columns. Only waic and loo need `keep_rows`.
        """
        with public_call() as warnings:
            options = source_options(observations, data)
            options = options._replace(append=append, exact=exact, method=Method(method, seed, budget))
            belief = Belief(self._parsed, options, keeps_rows=keep_rows)
            warnings += [*self._parsed.warnings, *belief.absorb()]
        return belief

    def __repr__(self) -> str:
        return f"<bayescli.Problem {self.title or self._parsed.source.name!r}>"


def load(path: str | os.PathLike[str], constants: Mapping[str, object] | None = None) -> Problem:
    """Reads a problem file. `constants` override its own, as `--set` does."""
    with public_call():
        source = read_source(os.fspath(path))
    return Problem(source, constants)


def loads(text: str, constants: Mapping[str, object] | None = None) -> Problem:
    """Reads a problem from YAML text. Its data files are relative to the working folder."""
    return Problem(Source("problem", text), constants)
