"""One observation, wherever it was typed: in the problem file, as an argument or on standard input."""

import os
import re

from bayescli.model.errors import InputError, Place, listed, quoted
from bayescli.model.labels import Labels, fold
from bayescli.model.problem import Model, Observation
from bayescli.parse.evidence import how_to_relate, read_evidence
from bayescli.parse.json_reader import read_json
from bayescli.parse.literals import read_literal
from bayescli.parse.nodes import Items, Node, Pair, Pairs, Scalar, as_scalar, repeat_error, scalar_at
from bayescli.parse.numbers import read_count
from bayescli.parse.readings import Readings, looks_like_number
from bayescli.parse.scope import Scope
from bayescli.parse.typed_fields import TypedFields
from bayescli.parse.typos import is_slip
from bayescli.parse.vocabulary import NOT_OBSERVED

OWN_FIELDS = Labels(["times", "note", "likelihood", "log_likelihood"])
_RELATION = re.compile(r"(\w++)\s*+([=!<>]=|[=<>])\s*+(.+)")
_REPEAT = re.compile(r"(.*[^*])[*×]([^*×]+)", re.DOTALL)
_REPEAT_AFTER_JSON = re.compile(r'[*×][^*×"}]+\Z')
_UNDECODED = re.compile("[\0\udc80-\udcff]")
_MOST_IGNORED_NAMES = 100
_BLANK = Observation((), "", blanks=1)
INVALID = Observation((), "", is_invalid=True)


class ObservationReader:
    def __init__(self, model: Model, scope: Scope, skip_invalid: bool = False, by: str = "") -> None:
        self.model = model
        self.vocabulary = scope.vocabulary
        self.readings = Readings(scope, skip_invalid)
        self._scope = scope
        self.skip_invalid = skip_invalid
        words = (need.name for variable in model.variables for need in variable.needs)
        fields = Labels(dict.fromkeys([*self.vocabulary.names.names, *model.covariates, *words]))
        self.by = by if (known := fields.find(by)) is None else fields.names[known]
        self.fields = Labels([*fields.names, by]) if by and known is None else fields
        self._typed = TypedFields(self.vocabulary, self.readings, self.fields)
        sources = (used.name for one in model.variables if one.definition for used in one.definition.fields)
        self._observed = {*self.vocabulary.names.names, *sources}
        self.supplied: set[str] = set()
        self.ignored_fields: dict[str, None] = {}  # those of JSON records, in the order seen

    def read(self, node: Node, may_skip: bool = True) -> Observation:
        try:
            return self._read(node)
        except InputError:
            if self.skip_invalid and may_skip:
                return INVALID
            raise

    def _read(self, node: Node) -> Observation:
        if isinstance(node, Items):
            remedy = "list observations one by one, or join values seen together as {first: red, second: blue}"
            raise InputError("expected one observation, found a list", node, remedy)
        if isinstance(node, Pairs):
            return self._fields(self._typed.with_bare_keys(node.pairs), node)
        return self._text(node.text, node)

    def _text(self, text: str, place: Place) -> Observation:
        if observation := self._value(text, place):
            return observation
        trimmed = text.strip()
        if trimmed[0] in '{"' and not _REPEAT_AFTER_JSON.search(trimmed):
            record = read_json(trimmed, place)
            if isinstance(record, Pairs):
                return self._fields(self._wanted(record.pairs), place, is_record=True)
            return self._read(record)
        self._refuse_relation(trimmed, place)
        repeat = _REPEAT.fullmatch(trimmed)
        if repeat and (once := self._value(repeat[1].strip(), place) or self._typed_fields(repeat[1], place, True)):
            return once._replace(times=read_count(scalar_at(place, repeat[2].strip()), self.model.constants))
        if observation := self._typed_fields(trimmed, place, False):
            return observation
        raise self._unknown(repeat[1].strip() if repeat else trimmed, place)

    def _refuse_relation(self, text: str, place: Place) -> None:
        if not (found := _RELATION.fullmatch(text)):
            return
        left, sign, right = found.groups()
        names = self.vocabulary.names
        if left in names and right in names and left != right:
            if not (
                self.readings.declares(left, right) or self.vocabulary.variables[names.matches(left)[0]].frequencies
            ):
                raise InputError("an observation gives values, not a relation between them", place, how_to_relate(text))
        elif self._is_unknown(left) and (sign != "=" or left not in self.model.names_in_use) and "," not in right:
            raise self._unknown_observed(scalar_at(place, left), f"{'==' if sign == '=' else sign} {right}")

    def _is_unknown(self, name: str) -> bool:
        """Whether it is a parameter, or a definition from parameters alone."""
        definition = self.model.definitions.get(name)
        is_declared = name in self._scope.parameters or bool(definition and definition.axes and not definition.fields)
        return is_declared and name != "hypothesis" and not self.fields.matches(name)

    def _unknown_observed(self, name: Scalar, comparison: str) -> InputError:
        remedy = f"state it as evidence, under `observations`: - likelihood: {name.text} {comparison}"
        return InputError(f"{quoted(name.text)} is an unknown, not an observed variable", name, remedy)

    def owners(self, text: str, place: Place) -> list[int]:
        """The variables that a lone value could belong to."""
        vocabulary = self.vocabulary
        named = [outcome.variable for outcome in vocabulary.outcomes(text)]
        if vocabulary.words.matches(text) or not vocabulary.variables:
            return named
        numeric = [at for at, variable in enumerate(vocabulary.variables) if variable.takes_any_number]
        if (numeric or len(vocabulary.variables) == 1) and self.readings.is_value(text, place):
            return list(dict.fromkeys(named + numeric)) or [0]
        return named

    def _value(self, text: str, place: Place) -> Observation | None:
        owners = self.owners(text, place)
        variables = [self.vocabulary.variables[owner] for owner in owners]
        if len(owners) > 1:
            outcomes = self.vocabulary.outcomes(text)
            spellings = [self.vocabulary.spelling(outcome) for outcome in outcomes]
            spellings += [f"{variable.name}={text.strip()}" for variable in variables if variable.takes_any_number]
            raise InputError(
                f"{quoted(text)} could be more than one outcome", place, f"write one of {listed(spellings)}"
            )
        if not owners:
            return _BLANK if fold(text) in NOT_OBSERVED else None
        name, definition = variables[0].name, variables[0].definition
        if definition and variables[0].takes_any_number:
            source = min(definition.fields).name
            cause = f"{quoted(text)} could be {quoted(name)}, or the {quoted(source)} that it is worked out from"
            raise InputError(cause, place, f"write {source}={text.strip()} or {name}={text.strip()}")
        return self.readings.observation({name: scalar_at(place, text)})

    def as_record(self, line: Scalar) -> list[Pair]:
        """An observation as it is typed, with a name for each value and for its count."""
        self.read(line, may_skip=False)
        text, times = line.text.strip(), []
        if not self.owners(text, line) and (repeat := _REPEAT.fullmatch(text)) and read_literal(repeat[2], line):
            text, times = repeat[1].strip(), [(scalar_at(line, "times"), scalar_at(line, repeat[2]))]
        if (owners := self.owners(text, line)) or fold(text) in NOT_OBSERVED:
            name = self.vocabulary.names.names[owners[0] if owners else 0]
            return [(scalar_at(line, name), scalar_at(line, text)), *times]
        return [*self._typed.split(text, line), *times]

    def _typed_fields(self, text: str, place: Place, is_repeated: bool) -> Observation | None:
        """`name=value,name=value`. Before a `*N`, fields that cannot be read may have the star in their last label."""
        if not (fields := self._typed.split(text, place)):
            return None
        try:
            observation = self._fields(fields, place)
        except InputError:
            if is_repeated:
                return None
            raise
        return None if is_repeated and observation.times != 1 else observation

    def _wanted(self, fields: list[Pair]) -> list[Pair]:
        """A JSON record from another program may have fields besides ours, but not a misspelling of one."""
        wanted, others = [], []
        for key, value in fields:
            if self.fields.matches(key.text) or OWN_FIELDS.matches(key.text) or key.text in self.model.names_in_use:
                wanted.append((key, value))
            else:
                others.append(key)
        if not any(fold(key.text) not in ("note", "times") for key, _ in wanted):
            return fields
        if not any(
            self.fields.names[at] in self._observed for key, _ in wanted for at in self.fields.matches(key.text)
        ):
            for key, value in fields:  # an outcome under another name is no blank
                text = value.text if isinstance(value, Scalar) and key in others else ""
                if self.vocabulary.words.matches(text) and not looks_like_number(text):
                    return [(key, value)]
        for key in others:
            if key.text in self.ignored_fields:
                continue
            if any(is_slip(key.text, name) for name in self.fields.names if all(name != k.text for k, _ in wanted)):
                return [(key, key)]
            if len(self.ignored_fields) < _MOST_IGNORED_NAMES:
                self.ignored_fields[key.text] = None
        return wanted

    def spare_columns(self, keys: list[Scalar]) -> list[Scalar]:
        """Those that nothing uses; but none if a field is lacking that one of them may have been meant as."""
        given = {self.fields.names[at] for key in keys if (at := self.fields.find(key.text)) is not None}
        needs = set()
        for variable in self.model.variables:
            is_given, definition = variable.name in given, variable.definition
            sources = {used.name for used in definition.fields} if definition and not is_given else set()
            if is_given or sources & given:
                needs |= sources | {need.name for need in variable.needs if need.kind != "word"} - {variable.name}
        if given.isdisjoint(self._observed) or not needs <= given | {
            one.name for one in self.model.variables if one.definition
        }:
            return []
        absent = [name for name in (*self.fields.names, *OWN_FIELDS.names) if name not in given]
        return [
            key
            for key in keys
            if not (self.fields.matches(key.text) or key.text in self.model.names_in_use or self._is_unknown(key.text))
            and not any(is_slip(key.text, name) for name in absent)
        ]

    def _fields(self, fields: list[Pair], place: Place, is_record: bool = False) -> Observation:
        """A record from another program may leave out what was not observed."""
        values: dict[str, Pair] = {}
        own: dict[str, Pair] = {}
        for key, value in fields:
            name, is_own = self._field(key, value)
            if name in (found := own if is_own else values):
                raise repeat_error(key, found[name][0])
            found[name] = (key, value)
        times = read_count(own.pop("times")[1], self.model.constants) if "times" in own else 1
        note = as_scalar(own.pop("note")[1], "a note").text.strip() if "note" in own else ""
        group = as_scalar(values[self.by][1], "one value").text.strip() if self.by in values else None
        if not (values or own):
            remedy = "give the value of an observed variable, or a likelihood for each hypothesis"
            raise InputError("this observation does not say what was seen", place, remedy)
        if own:
            if len(own) + len(values) > 1 + (group is not None):
                keys = listed([key.text for key, _ in (values | own).values()])
                raise InputError(f"{keys} stand together", place, "make each of them an observation of its own")
            key, node = own.popitem()[1]
            text = note or (node.text if isinstance(node, Scalar) else "evidence")
            return Observation((read_evidence(key, node, self._scope),), text, times, group=group)
        self.supplied.update(values)
        remedy = "list the observations one by one, like [{x: 1, y: 2}, {x: 3, y: 4}]"
        scalars = {name: as_scalar(node, f"one value of {quoted(name)}", remedy) for name, (_, node) in values.items()}
        if self._observed.isdisjoint(scalars) and not is_record:
            raise self._nothing_observed(scalars, place)
        observation = self.readings.observation(scalars)
        text = f"{observation.text} ({note})" if note else observation.text
        return observation._replace(text=text, times=times, group=group)

    def _field(self, key: Scalar, value: Node) -> tuple[str, bool]:
        """Its declared name, and whether it is one of our own such as `times`."""
        text = key.text
        if (position := self.fields.find(text)) is not None:
            return self.fields.names[position], False
        if (own := OWN_FIELDS.find(text)) is not None:
            return OWN_FIELDS.names[own], True
        if text in self.model.names_in_use:
            raise clash_error(key, "field")
        if self._is_unknown(text):
            raise self._unknown_observed(key, f"== {value.text if isinstance(value, Scalar) else '...'}")
        if fold(text) == "file":
            remedy = "to read a file of observations, give it to --data"
        elif fold(text) == fold(self.model.target):
            remedy = "it is the target, which is what the posterior is about: leave it out"
        elif self.vocabulary.outcomes(text):
            remedy = f"it is an outcome: to repeat it, write {quoted(text + '*3')}"
        elif (nearest := OWN_FIELDS.nearest(text)) and is_slip(nearest, text):
            remedy = f"did you mean {quoted(nearest)}?"
        else:
            remedy = self.fields.advice(text, "fields")
        raise InputError(f"{quoted(text)} is not an observed variable, and no formula uses it", key, remedy)

    def _nothing_observed(self, fields: dict[str, Scalar], place: Place) -> InputError:
        read = ", ".join(f"{name} is {quoted(node.text.strip())}" for name, node in fields.items())
        names = self.vocabulary.names.names
        remedy = "add a `likelihood` to say what can be observed"
        if names:
            remedy = f"name it, as in {names[0]}=..., with commas between fields; {names[0]}=NA if it was not observed"
        return InputError(
            f"this observation has no value of an observed variable: it says only that {read}", place, remedy
        )

    def _unknown(self, text: str, place: Place) -> InputError:
        is_numeric = any(variable.outcomes is None for variable in self.vocabulary.variables)
        words = self.vocabulary.words
        cause = f"{quoted(text)} is not {'a number' if is_numeric and not words else 'an outcome'}"
        if self.skip_invalid:
            return InputError(cause, place)  # nobody will read it, and looking for the nearest label is slow
        if is_undecoded(text):
            return encoding_error(place)
        if self._is_unknown(text):
            return self._unknown_observed(scalar_at(place, text), "== ...")
        pieces = [piece for piece in re.split(r"\s*[,;\t]\s*" if re.search("[,;\t]", text) else " ", text) if piece]
        if not self.vocabulary.variables:
            remedy = "add a `likelihood` to say what can be observed"
        elif text.startswith(("[", "#", "//", "```")):
            remedy = "give one observation or one JSON record a line, with no array or comment"
        elif len(pieces) > 1 and all(self.owners(piece, place) for piece in pieces[:10]):
            remedy = "give one observation an argument or a line, or a list in [brackets]"
        elif all(self.fields.matches(piece) for piece in pieces[:10]):
            remedy = "it names a field: write name=value or, in a table, put the header above every observation"
        elif self.model.hypotheses.matches(text):
            remedy = f"it is a hypothesis; the outcomes are {listed(words.names) or 'numbers'}"
        elif place.line_number is None and os.path.isfile(text):
            remedy = f"to read that file, write --data {text}"
        else:
            remedy = words.advice(text, "outcomes") if words else 'write a number like 2.5, "> 10" or 3..5, or NA'
        return InputError(cause, place, remedy)


def clash_error(name: Scalar, kind: str) -> InputError:
    remedy = f"rename the {kind} or the declaration; --set changes a constant"
    return InputError(f"{quoted(name.text)} is both a {kind} and a constant or parameter", name, remedy)


def is_undecoded(text: str) -> bool:
    """Whether it has bytes that are not UTF-8, which are read as surrogates, or the zeros of UTF-16."""
    return bool(_UNDECODED.search(text))


def encoding_error(place: Place) -> InputError:
    remedy = "save or convert it as UTF-8; a compressed file, a workbook or Parquet goes to --data, under its suffix"
    return InputError("this is not UTF-8 text", place, remedy)
