"""Query text to a Query, with every name resolved."""

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from bayescli.model.errors import InputError, quoted
from bayescli.model.formula import Field, Formula, label, number
from bayescli.model.functions import DATE_PARTS
from bayescli.model.labels import Labels, fold
from bayescli.model.queries import Given, Query
from bayescli.parse.formula import FormulaSyntaxError, parse_question
from bayescli.parse.nodes import Scalar, scalar_at
from bayescli.parse.numbers import read_number
from bayescli.parse.readings import Readings
from bayescli.parse.resolver import HOW_TO_COMBINE, Resolver
from bayescli.parse.scope import Scope
from bayescli.parse.syntax import Argument, Name, Number, Syntax

FORMS = {
    **dict.fromkeys(["P", "odds", "bayes_factor"], "condition"),
    **dict.fromkeys(["mean", "sd", "median", "mode", "map", "mle"], "x"),
    **dict.fromkeys(["quantile", "interval", "hdi"], "x, 0.9"),
    **dict.fromkeys(["cov", "corr"], "x, y"),
    **dict.fromkeys(["evidence", "log_evidence", "waic", "loo", "best_option"], ""),
    "utility": "option",
    **dict.fromkeys(["information", "value_of"], "variable"),
}
_KINDS = Labels(FORMS)
_KNOWN_AS = {"std": "sd", "var": "sd", "variance": "sd", "e": "mean", "prob": "P", "pr": "P", "ci": "interval"}
_CALL = re.compile(r"(\w+)\s*(?:\((.*)\))?", re.DOTALL)
_REPEAT = re.compile(r"(?:^|(?<=\|))([^|*×]++)[*×]\s*+\d++\s*+(?=$|\|)")
_CONDITIONS = 'write labels and comparisons, joined by and, or and not, with at most one "|"'
DEFAULT_LEVEL = Fraction(9, 10)


def read_query(node: Scalar, scope: Scope) -> Query:
    try:
        return _query(node, scope)
    except InputError:
        if _is_arithmetic_on_queries(node.text):
            raise InputError("queries do not combine", node, HOW_TO_COMBINE) from None
        raise


def _is_arithmetic_on_queries(text: str) -> bool:
    depths = accumulate((letter == "(") - (letter == ")") for letter in text)
    outside = "".join(letter for letter, depth in zip(text, depths, strict=True) if depth <= 0)
    has_query = any(name in FORMS for name in re.findall(r"\b(\w++)\(", text))
    return has_query and text.count("(") == text.count(")") and any(sign in outside for sign in "+-*/^")


def _query(node: Scalar, scope: Scope) -> Query:
    kind, inside = _kind(node, scope)
    form = FORMS[kind]
    if kind == "best_option" or form in ("option", "variable"):
        return _decision_query(Query(node.text, kind, node), inside, node, scope)
    if bool(form) != bool(inside.strip()):
        cause = (
            f"{kind} needs a {'condition' if form == 'condition' else 'formula'}" if form else f"{kind} stands alone"
        )
        raise InputError(cause, node, f"write {kind}({form})" if form else f"write {kind}, or P({inside})")
    if not form:
        return Query(node.text, kind, node)
    resolver = Resolver(scope, node, "query")
    if form == "condition" and (event := resolver.event(inside)):
        return Query(node.text, kind, node, (event,))
    for repeat in _REPEAT.finditer(inside) if form == "condition" else ():
        if (
            scope.vocabulary.words.matches(word := repeat[1].strip().removeprefix("next "))
            and word not in scope.parameters
        ):
            remedy = "`bayes tree` shows runs of draws; for a count of independent ones, add a Binomial variable"
            cause = f"{quoted(repeat[0].strip())} is several draws, and a query sees one next value"
            raise InputError(cause, node, remedy)
    arguments, given = _parsed(inside, node, scope)
    named = {argument.keyword: argument for argument in arguments if argument.keyword}
    if len(named) < sum(bool(argument.keyword) for argument in arguments):
        raise InputError("an argument is given twice", node, "remove one")
    positional = [argument for argument in arguments if not argument.keyword]
    level = None
    if form.endswith("0.9"):
        if "level" in named and "level" not in scope.covariates:
            positional.append(named.pop("level"))
        level = (
            _level(positional.pop(), node, scope)
            if len(positional) == 2
            else None
            if kind == "quantile"
            else DEFAULT_LEVEL
        )
    subjects = [argument.value for argument in positional if argument.value is not None]
    if len(subjects) != 1 + (form == "x, y") or (kind == "quantile" and level is None):
        raise InputError(f"{kind} has the wrong number of arguments", node, f"write {kind}({form})")

    plugin = fold(named.pop("plugin").text.strip("'\"")) if "plugin" in named else ""
    if plugin not in ("", "map", "mean"):
        raise InputError(f"{quoted(plugin)} is not an estimate to plug in", node, "write plugin=map or plugin=mean")
    covariates = read_given(
        [(scalar_at(node, name), scalar_at(node, _text(one))) for name, one in named.items()], scope
    )
    query = Query(node.text, kind, node, (), None, level, covariates, plugin)
    subject = resolver.labelled(subjects[0]) if kind in ("mode", "map", "mle") else None
    if subject and (subject.name == "hypothesis" or subject.numbers(node) is None or "yes" in subject.labels):
        query = query._replace(subjects=(subject.position,), labels=subject.labels)
    else:
        query = query._replace(
            subjects=tuple(map(resolver.condition if form == "condition" else resolver.number, subjects))
        )
    return query if given is None else _with_condition(query, given, resolver, scope)


def _decision_query(query: Query, inside: str, node: Scalar, scope: Scope) -> Query:
    from bayescli.parse.decision_queries import completed

    form, options = FORMS[query.kind], scope.decision and scope.decision.options
    is_whole = options and not options.is_numeric and options.labels.matches(inside)  # a label may hold any sign
    parts = [inside] if is_whole and form else re.split(r",(?=[^,=]*=)", inside)
    name = parts.pop(0).strip() if form else ""
    pairs = [[side.strip().strip("\"'`") for side in part.split("=", 1)] for part in parts if part.strip()]
    is_formula = not is_whole and ")" in name.partition("(")[0]
    if is_formula or bool(name) != bool(form) or any(len(pair) != 2 for pair in pairs):
        remedy = f"write {query.kind}({form})".replace("()", "") + ", with any covariates as in dose=2"
        raise InputError(f"{query.kind} has the wrong arguments", node, remedy)
    fields = [(scalar_at(node, key), scalar_at(node, value)) for key, value in pairs]
    query = query._replace(covariates=read_given(fields, scope))
    return completed(query, name if is_whole else name.strip("\"'`"), scope)


def read_given(fields: Sequence[tuple[Scalar, Scalar]], scope: Scope) -> Given:
    """Values for the covariates of an observation that has not been made."""
    variables = scope.vocabulary.variables
    sources = [*(variable.law for variable in variables), *scope.definitions.values()]
    needs = {need for source in sources for need in source.fields} | {Field(variable.name) for variable in variables}
    needs -= {Field(variable.name) for variable in variables if variable.frequencies}
    needs |= {Field(group.field, "label") for group in scope.parameters.values() if group.field}
    names = Labels(dict.fromkeys(sorted(need.name for need in needs)))
    readings = Readings(scope)
    given: dict[Field, Formula] = {}
    for key, node in fields:
        if (position := names.find(key.text)) is None:
            remedy = "--set changes a constant" if key.text in scope.constants else names.advice(key.text, "fields")
            raise InputError(f"{quoted(key.text)} is not a field that the likelihood uses", key, remedy)
        for need in (need for need in needs if need.name == names.names[position]):
            value = readings.covariate(need, node)
            if value is None:
                example = "2015-05-13" if need.kind in DATE_PARTS else "1"
                raise InputError(f"{quoted(key.text)} has no value", node, f"write {key.text}={example}")
            given[need] = label(value) if isinstance(value, str) else number(value)
    return given


def _kind(node: Scalar, scope: Scope) -> tuple[str, str]:
    call = _CALL.fullmatch(node.text.strip())
    if call and (position := _KINDS.find(call[1])) is not None:
        return _KINDS.names[position], call[2] or ""
    nearest = call and (_KNOWN_AS.get(call[1].lower()) or _KINDS.nearest(call[1]))
    if scope.is_label(node.text):
        remedy = f"did you mean P({node.text})?"
    elif nearest:
        remedy = f"did you mean {nearest}({FORMS[nearest]})?".replace("()", "")
    else:
        remedy = f"the queries are {', '.join(FORMS)}"
    raise InputError(f"{quoted(node.text)} is not a query", node, remedy)


def _parsed(inside: str, node: Scalar, scope: Scope) -> tuple[list[Argument], Syntax | None]:
    if scope.declares(inside):
        return [Argument("", inside, Name(inside))], None
    try:
        return parse_question(inside, node, scope.is_label)
    except FormulaSyntaxError as error:
        if re.fullmatch(r"[\w\s]+", inside) and not re.search(r"\b(?:and|or|not|next|if)\b", inside):
            cause = "is neither a hypothesis, a parameter nor an outcome"
            raise scope.unknown(inside.strip(), node, cause, "check its spelling") from None
        error.remedy = error.remedy or _CONDITIONS
        raise


def _text(argument: Argument) -> str:
    return argument.value.text if isinstance(argument.value, Name) else argument.text


def _level(argument: Argument, node: Scalar, scope: Scope) -> Fraction:
    level = read_number(scalar_at(node, argument.text), scope.constants).value
    if not 0 <= level <= 1:
        raise InputError(f"the level {argument.text} is not between 0 and 1", node, "write 0.9 or 90%")
    return level


def _with_condition(query: Query, given: Syntax, resolver: Resolver, scope: Scope) -> Query:
    asked, resolver.mentions = resolver.mentions, set()
    condition = resolver.condition(given)
    names, place = scope.vocabulary.names, query.place
    is_only_hypotheses = not (asked or resolver.mentions) and all(one.axes == condition.axes for one in query.subjects)
    if isinstance(given, Name | Number) and given.text in scope.vocabulary.words and is_only_hypotheses:
        remedy = f"write next {given.text} for the outcome, or hypothesis == {given.text}"
        raise InputError(f"{quoted(given.text)} is both a hypothesis and an outcome", place, remedy)
    variables = scope.vocabulary.variables
    if weighted := sorted({one.name for one in variables if one.weight != 1} & {name for name, _ in resolver.mentions}):
        cause = f"{quoted(weighted[0])} has a weight, which only an observation can take"
        raise InputError(cause, place, f"give it as one, as in `bayes run FILE {weighted[0]}=...`")
    unmarked = {name for name, is_next in resolver.mentions if not is_next}
    if twice := sorted(unmarked & {name for name, is_next in asked | resolver.mentions if is_next}):
        cause = f"{quoted(twice[0])} stands with and without next, but a query sees only its one next value"
        raise InputError(cause, place, "give the earlier values as observations")
    # P(life > 5 | life > 2) can only be about one new life.
    if any(name in unmarked and variables[names.matches(name)[0]].outcomes is None for name, _ in asked):
        unmarked.clear()
    return query._replace(condition=condition, unmarked=frozenset(names.matches(name)[0] for name in unmarked))
