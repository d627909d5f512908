"""Observations, wherever they were typed: in the problem file, as arguments or on standard input."""

import re
from fractions import Fraction

from bayescli.model import limits
from bayescli.model.errors import InputError, Place, listed, quoted
from bayescli.model.labels import Labels, fold
from bayescli.model.problem import Evidence, Observation, Outcome
from bayescli.parse.json_reader import read_json
from bayescli.parse.nodes import Items, Node, Pair, Pairs, Scalar, as_list, as_pairs, as_scalar, repeat_error, scalar_at
from bayescli.parse.numbers import read_count, read_number
from bayescli.parse.rows import by_hypothesis
from bayescli.parse.typos import is_slip
from bayescli.parse.vocabulary import Vocabulary

_NOT_OBSERVED = {"", "na", "n/a", "nan", "null", "?"}
_OWN_FIELDS = Labels(["times", "note", "likelihood", "log_likelihood"])
_BETWEEN_FIELDS = re.compile(r"[,;](?=[^,;=]+=)")
_REPEAT = re.compile(r"(.*[^*])[*×]([^*×]+)", re.DOTALL)
_REPEAT_AFTER_JSON = re.compile(r'[*×][^*×"}]+\Z')
_MOST_IGNORED_NAMES = 100
_BLANK = Observation((), "", blanks=1)
_INVALID = Observation((), "", is_invalid=True)


class ObservationReader:
    def __init__(self, vocabulary: Vocabulary, skip_invalid: bool = False) -> None:
        self._vocabulary = vocabulary
        self._model = vocabulary.model
        self._skip_invalid = skip_invalid
        self.ignored_fields: dict[str, None] = {}  # those of JSON records, in the order seen

    def read_listing(self, node: Node) -> list[tuple[Observation, Place]]:
        """The `observations` key of a problem file."""
        if isinstance(node, Pairs) and self._is_tally(node, stands_alone=True):
            return self._tally(node)
        listing: list[tuple[Observation, Place]] = []
        known: dict[str, Observation] = {}
        for item in as_list(node):
            if isinstance(item, Scalar):
                if item.text not in known:
                    known[item.text] = self.read(item)
                listing.append((known[item.text], item))
            elif isinstance(item, Pairs) and self._is_tally(item, stands_alone=False):
                listing += self._tally(item)
            else:
                # A slip in the file's own evidence is a fault in the model, not a bad value to skip.
                is_evidence = isinstance(item, Pairs) and any("likelihood" in key.text for key, _ in item.pairs)
                listing.append((self._read(item) if is_evidence else self.read(item), item))
        return listing

    def read(self, node: Node) -> Observation:
        try:
            return self._read(node)
        except InputError:
            if self._skip_invalid:
                return _INVALID
            raise

    def _read(self, node: Node) -> Observation:
        if isinstance(node, Items):
            remedy = "list observations one by one, or join values seen together as {first: red, second: blue}"
            raise InputError("expected one observation, found a list", node, remedy)
        return self._fields(node.pairs, node) if isinstance(node, Pairs) else self._text(node.text, node)

    def _text(self, text: str, place: Place) -> Observation:
        if observation := self._value(text, place):
            return observation
        trimmed = text.strip()
        if trimmed[0] in '{"' and not _REPEAT_AFTER_JSON.search(trimmed):
            record = read_json(trimmed, place)
            if isinstance(record, Pairs):
                return self._fields(self._wanted(record.pairs), place)
            return self._read(record)
        repeat = _REPEAT.fullmatch(trimmed)
        if repeat and (once := self._value(repeat[1].strip(), place) or self._typed_fields(repeat[1], place, True)):
            return once._replace(times=read_count(scalar_at(place, repeat[2].strip()), self._model.constants))
        if observation := self._typed_fields(trimmed, place, False):
            return observation
        raise self._unknown(repeat[1].strip() if repeat else trimmed, place)

    def _value(self, text: str, place: Place) -> Observation | None:
        outcomes = self._vocabulary.outcomes(text)
        if len(outcomes) > 1:
            spellings = listed([self._vocabulary.spelling(outcome) for outcome in outcomes])
            raise InputError(f"{quoted(text)} could be more than one outcome", place, f"write one of {spellings}")
        if outcomes:
            return Observation((outcomes[0],), self._vocabulary.spelling(outcomes[0]))
        return _BLANK if fold(text) in _NOT_OBSERVED else None

    def _typed_fields(self, text: str, place: Place, is_repeated: bool) -> Observation | None:
        """`name=value,name=value`. Before a `*N`, fields that cannot be read may have the star in their last label."""
        pieces = [piece.partition("=") for piece in _BETWEEN_FIELDS.split(text)]
        if not all(name.strip() and equals for name, equals, _ in pieces):
            return None
        fields: list[Pair] = [(scalar_at(place, name.strip()), scalar_at(place, value)) for name, _, value in pieces]
        try:
            observation = self._fields(fields, place)
        except InputError:
            if is_repeated:
                return None
            raise
        return None if is_repeated and observation.times != 1 else observation

    def _wanted(self, fields: list[Pair]) -> list[Pair]:
        """A JSON record from another program may have fields besides ours, but not a misspelling of one."""
        variables = self._vocabulary.variables
        wanted, others = [], []
        for key, value in fields:
            if variables.matches(key.text) or _OWN_FIELDS.matches(key.text):
                wanted.append((key, value))
            else:
                others.append(key)
        if not any(fold(key.text) not in ("note", "times") for key, _ in wanted):
            return fields
        for key in others:
            if key.text in self.ignored_fields:
                continue
            if any(is_slip(key.text, name) for name in variables.names if all(name != k.text for k, _ in wanted)):
                return [(key, key)]
            if len(self.ignored_fields) < _MOST_IGNORED_NAMES:
                self.ignored_fields[key.text] = None
        return wanted

    def _fields(self, fields: list[Pair], place: Place) -> Observation:
        values: dict[int | str, Pair] = {}  # by a variable's position, or by the name of one of our own fields
        for key, value in fields:
            field = self._field(key)
            if field in values:
                raise repeat_error(key, values[field][0])
            values[field] = (key, value)
        times = read_count(values.pop("times")[1], self._model.constants) if "times" in values else 1
        note = as_scalar(values.pop("note")[1], "a note").text.strip() if "note" in values else ""
        if not values:
            remedy = "give the value of an observed variable, or a likelihood for each hypothesis"
            raise InputError("this observation does not say what was seen", place, remedy)
        if "likelihood" in values or "log_likelihood" in values:
            if len(values) > 1:
                remedy = "make each of them an observation of its own"
                raise InputError(f"{listed([key.text for key, _ in values.values()])} stand together", place, remedy)
            evidence = self._evidence(*values.popitem()[1])
            return Observation((evidence,), note or "evidence", times)
        found = [self._outcome(field, value) for field, (_, value) in values.items() if isinstance(field, int)]
        outcomes = sorted(outcome for outcome in found if outcome is not None)
        spell = self._vocabulary.spelling if len(outcomes) == 1 else self._vocabulary.as_field
        text = ", ".join(map(spell, outcomes)) + (f" ({note})" if note else "")
        return Observation(tuple(outcomes), text, times, blanks=len(found) - len(outcomes))

    def _field(self, key: Scalar) -> int | str:
        variables = self._vocabulary.variables
        if (variable := variables.find(key.text)) is not None:
            return variable
        if (own := _OWN_FIELDS.find(key.text)) is not None:
            return _OWN_FIELDS.names[own]
        if fold(key.text) == "file":
            raise InputError("this version does not read data files", key, "pipe the observations in, one a line")
        if self._vocabulary.outcomes(key.text):
            remedy = f"it is an outcome: to repeat it, write {quoted(key.text + '*3')}"
        elif (nearest := _OWN_FIELDS.nearest(key.text)) and is_slip(nearest, key.text):
            remedy = f"did you mean {quoted(nearest)}?"
        else:
            remedy = variables.advice(key.text, "observed variables")
        raise InputError(f"{quoted(key.text)} is not an observed variable", key, remedy)

    def _outcome(self, position: int, node: Node) -> Outcome | None:
        variable = self._model.variables[position]
        text = as_scalar(node, f"one outcome of {quoted(variable.name)}").text
        value = self._vocabulary.value_of(position, text)
        if value is not None:
            return Outcome(position, value)
        if fold(text) in _NOT_OBSERVED and not variable.outcomes.matches(text):
            return None
        remedy = "" if self._skip_invalid else variable.outcomes.advice(text, "outcomes")
        raise InputError(f"{quoted(text.strip())} is not an outcome of {quoted(variable.name)}", node, remedy)

    def _evidence(self, key: Scalar, node: Node) -> Evidence:
        hypotheses = self._model.hypotheses
        entries = as_pairs(node, "a number for each hypothesis", f"{key.text}: {{{hypotheses.names[0]}: 0.5, ...}}")
        in_logs = fold(key.text) == "log_likelihood"
        entries = by_hypothesis(entries, hypotheses, "likelihood", key)
        return Evidence(tuple(self._strength(value, in_logs) for _, value in entries), in_logs, key)

    def _strength(self, node: Node, in_logs: bool) -> Fraction | None:
        if in_logs and isinstance(node, Scalar) and fold(node.text) in ("-inf", "-.inf", "-infinity"):
            return None
        value = read_number(node, self._model.constants).value
        if in_logs and abs(value) > limits.LOG_LIKELIHOOD:
            cause = f"this goes past the limit of {limits.LOG_LIKELIHOOD:,} on the size of a log likelihood"
            raise InputError(cause, node, "write -inf to rule a hypothesis out")
        if value < 0 and not in_logs:
            cause = f"the likelihood {as_scalar(node, 'a number').text} is negative"
            raise InputError(cause, node, "if these are logs, name them log_likelihood")
        return value

    def _is_tally(self, node: Pairs, stands_alone: bool) -> bool:
        """Whether a mapping counts outcomes. In a list, an event's name is a field; standing alone, it is counted."""
        variables = self._vocabulary.variables
        fields = [(variables.find(key.text), value) for key, value in node.pairs]
        are_outcomes = [bool(self._vocabulary.outcomes(key.text)) for key, _ in node.pairs]
        are_fields = [
            variable is not None or _OWN_FIELDS.find(key.text) is not None or fold(key.text) == "file"
            for (variable, _), (key, _) in zip(fields, node.pairs, strict=True)
        ]
        if not stands_alone:
            return any(are_outcomes) and not any(are_fields)
        if any(is_field and not is_outcome for is_field, is_outcome in zip(are_fields, are_outcomes, strict=True)):
            return False
        answers = [
            value.text
            for variable, value in fields
            if variable is not None
            and isinstance(value, Scalar)
            and self._vocabulary.value_of(variable, value.text) is not None
        ]
        if len(answers) < len(fields) or not answers:
            return True
        if "0" in answers and set(answers) <= {"0", "1"}:
            remedy = 'write "no" if the event did not happen, or leave it out if nobody looked'
            raise InputError('0 could mean "no" or "never counted" here', node, remedy)
        return False

    def _tally(self, node: Pairs) -> list[tuple[Observation, Place]]:
        listing: list[tuple[Observation, Place]] = []
        for key, count in node.pairs:
            once = self.read(key)
            times = once.times * read_count(count, self._model.constants)
            listing.append((once._replace(times=min(times, limits.OBSERVATIONS + 1)), key))
        return listing

    def _unknown(self, text: str, place: Place) -> InputError:
        cause = f"{quoted(text)} is not an outcome"
        words = self._vocabulary.words
        if self._skip_invalid:
            return InputError(cause, place)  # nobody will read it, and looking for the nearest label is slow
        if not words:
            return InputError(cause, place, "add a `likelihood` to say what can be observed")
        if any("\udc80" <= character <= "\udcff" for character in text):
            return InputError("this is not UTF-8 text", place, "save or convert the observations as UTF-8")
        if text.startswith(("[", "#", "//", "```")):
            return InputError(cause, place, "give one observation or one JSON record a line, with no array or comment")
        pieces = [piece for piece in re.split(r"\s*[,;\t]\s*" if re.search("[,;\t]", text) else " ", text) if piece]
        if len(pieces) > 1 and all(words.matches(piece) for piece in pieces[:10]):
            return InputError(cause, place, "give one observation an argument or a line, or a list in [brackets]")
        if self._vocabulary.variables.matches(text):
            return InputError(cause, place, "it is the name of a variable: leave out any header line")
        if self._model.hypotheses.matches(text):
            return InputError(cause, place, f"it is a hypothesis; the outcomes are {listed(words.names)}")
        return InputError(cause, place, words.advice(text, "outcomes"))
