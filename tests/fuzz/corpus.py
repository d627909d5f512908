"""The problems that mutation starts from, and the names that a problem declares."""

import re
from typing import NamedTuple

import numpy as np

from bayescli.api.loading import parsed_problem
from bayescli.model.errors import InputError, Source
from bayescli.model.formula import Field
from tests.support import PROBLEMS, ROOT

STORED = ROOT / "tests" / "data"


class Names(NamedTuple):
    constants: list[str]
    unknowns: list[str]  # as a formula writes them, such as w[0]
    labels: list[str]
    variables: dict[str, list[str]]  # each with its outcomes, if they have names
    fields: list[Field]

    @classmethod
    def of(cls, text):
        with np.errstate(all="ignore"):
            model = parsed_problem(Source("problem.yaml", text), ()).model
        unknowns, labels = [], list(model.hypotheses.names)
        for one in model.parameters:
            members = one.members.names[:3] if one.members else ["a", "b", "new"]
            unknowns += [f"{one.name}[{member}]" for member in members] if one.is_group else [one.name]
            labels += [] if one.domain.is_numeric else one.domain.labels.names
        variables = {one.name: list(one.outcomes.names if one.outcomes else ()) for one in model.variables}
        fields = {need for one in model.variables for need in one.needs if need.name not in variables}
        fields |= {need for one in model.variables if one.definition for need in one.definition.fields}
        return cls(list(model.constants), unknowns, labels, variables, sorted(fields))


def written_problems():
    """Those that ship, those of the manual, and those of stored states."""
    paths = sorted([*PROBLEMS.glob("*.yaml"), *STORED.glob("states/*/*.yaml"), *STORED.glob("tables/*/*.yaml")])
    texts = [path.read_text("utf-8") for path in paths]
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        texts += re.findall(r"```yaml\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    return texts


def with_names(texts):
    """Those that can be read."""
    for text in texts:
        try:
            yield text, Names.of(text)
        except InputError:
            continue


def without_sections(text, *keys):
    return re.sub(rf"^({'|'.join(keys)}):.*\n( .*\n)*", "", text, flags=re.MULTILINE)
