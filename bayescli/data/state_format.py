"""A state as JSON, with every fact under its names. docs/state.md describes the format."""

import base64
import json
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

from bayescli.data.state import OWN_NUMBERS, State, Taken, damaged
from bayescli.data.statistics import Statistics
from bayescli.data.tally import SumKey, Tally, Unknown
from bayescli.model import limits
from bayescli.model.axes import Array
from bayescli.model.errors import InputError, whole_file
from bayescli.model.fingerprint import Fingerprint, digest
from bayescli.model.labels import label_key
from bayescli.model.problem import Evidence, Fact, Outcome, Reading
from bayescli.model.running import Running
from bayescli.model.weights import Counts, Floats, Weights, numbers_for

FORMAT, VERSION = "bayes state", 2  # the first had no statistics
_FRACTION = re.compile(r"-?\d+(/\d+|(\.\d+)?(e[-+]\d{1,3})?)")
_T = TypeVar("_T")


def encoded(state: State) -> bytes:
    content = {
        "likelihood": [one._asdict() for one in state.variables],
        "by": state.by,
        "name": state.name,
        "origins": state.origins,
        "files": [file._asdict() for file in state.files],
        "groups": [_tally_entry(tally, state.variables) for tally in state.tallies.values()],
    }
    text = _compact(content)
    return b'{"format": "%s", "version": %d, "sha256": "%s", "state":\n%s}\n' % (
        FORMAT.encode(),
        VERSION,
        digest(text).encode(),
        text,
    )


def decoded(data: bytes, path: str, like: State | None) -> State:
    """Its facts are numbered as those of `like` are, which must have the same likelihood."""
    try:
        document = json.loads(data)
        if document["format"] != FORMAT:
            raise ValueError
        if document["version"] > VERSION:
            cause = f"this state has format version {document['version']}, and this bayes reads up to {VERSION}"
            raise InputError(cause, whole_file(path), "upgrade bayes")
        content = document["state"]
        if digest(_compact(content)) != document["sha256"]:
            raise ValueError
        saved, by = _fingerprints(content["likelihood"]), _typed(content["by"], str)
        if like:
            like.refuse_unlike(saved, by, path)
            _require(_outcome_sets(saved) == _outcome_sets(like.variables))
        state = State(like.variables if like else saved, by)
        state.name = _typed(content["name"], str)
        state.origins = {name: _count(count) for name, count in content["origins"].items()}
        state.files = [_record(Taken, file) for file in content["files"]]
        names = _Names(state.variables)
        state.tallies = {label_key(group["label"]): _tally(group, names) for group in content["groups"]}
        _require(len(state.tallies) == len(content["groups"]) and (by or state.tallies.keys() <= {""}))
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
        if FORMAT.encode() in data[:100]:
            raise damaged(path) from None
        remedy = "name a state that bayes saved, or a file that does not exist yet"
        raise InputError("this is not a state file", whole_file(path), remedy) from None
    return state


def _compact(content: Any) -> bytes:
    return json.dumps(content, separators=(",", ":"), sort_keys=True).encode()


def _require(condition: object) -> None:
    """Anyone can work out the checksum, so it does not show that bayes wrote the state."""
    if not condition:
        raise ValueError


def _typed(value: Any, kind: type[_T]) -> _T:
    if type(value) is not kind:
        raise TypeError
    return value


def _count(value: Any) -> int:
    _require(0 <= _typed(value, int) <= limits.OBSERVATIONS)
    return int(value)


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(_typed(value, str) for value in _typed(values, list))


def _record(kind: type[_T], entry: Any) -> _T:
    return kind(**{name: _typed(entry[name], own) for name, own in kind.__annotations__.items()})


def _fingerprints(entries: Any) -> list[Fingerprint]:
    return [Fingerprint(_typed(one["name"], str), _texts(one["outcomes"]), one["digest"]) for one in entries]


def _outcome_sets(variables: Sequence[Fingerprint]) -> dict[str, set[str]]:
    return {one.name: set(one.outcomes) for one in variables}


class _Names:
    def __init__(self, variables: Sequence[Fingerprint]) -> None:
        self._variables = {variable.name: at for at, variable in enumerate(variables)}
        self._outcomes = [{name: at for at, name in enumerate(variable.outcomes)} for variable in variables]

    def fact(self, entry: Any) -> Fact:
        at = self._variables[entry["variable"]]
        if "outcome" in entry:
            return Outcome(at, self._outcomes[at][entry["outcome"]])
        outcomes = frozenset(self._outcomes[at][name] for name in entry["outcomes"])
        reading = Reading(at, entry["ends"], outcomes, _texts(entry["labels"]), _count(entry["width"]))
        _require(bool(reading.ends) != bool(self._outcomes[at]) and reading.width >= OWN_NUMBERS[reading.ends])
        return reading


def _tally_entry(tally: Tally, variables: Sequence[Fingerprint]) -> Any:
    facts = []
    for fact, count in tally.counts.items():
        assert not isinstance(fact, Evidence)
        variable = variables[fact.variable]
        entry: dict[str, Any] = {"variable": variable.name, "count": count}
        if isinstance(fact, Outcome):
            entry["outcome"] = variable.outcomes[fact.value]
        else:
            outcomes = sorted(variable.outcomes[at] for at in fact.outcomes)
            entry |= {"ends": fact.ends, "outcomes": outcomes, "labels": fact.labels, "width": fact.width}
        if fact in tally.rows:
            numbers, counts = tally.distinct(fact)
            entry |= {"rows": _array_entry(numbers), "repeats": counts.tolist()}
        if statistics := tally.statistics.get(fact):
            rows = None if statistics.triangle is None else _array_entry(statistics.triangle)
            entry["statistics"] = {"sums": _array_entry(statistics.sums), "triangle": rows}
        facts.append(entry)
    sums = [
        {
            "unknowns": [unknown._asdict() for unknown in key.unknowns],
            "is_evidence": key.is_evidence,
            "product": _array_entry(product.data),
            "correction": None if correction is None else _array_entry(correction.data),
        }
        for key, (product, correction) in tally.sums.items()
    ]
    # These two are only shown, and nothing else bounds them.
    steps, evidence = (min(count, limits.OBSERVATIONS) for count in (tally.steps, tally.summed_evidence))
    counts_entry = {"steps": steps, "observations": tally.observations, "evidence": evidence}
    return {"label": tally.label, **counts_entry, "facts": facts, "sums": sums}


def _tally(group: Any, names: _Names) -> Tally:
    tally = Tally(group["label"])
    tally.steps, tally.observations = _count(group["steps"]), _count(group["observations"])
    tally.summed_evidence = _count(group["evidence"])
    for entry in group["facts"]:
        _require((fact := names.fact(entry)) not in tally.counts)
        tally.counts[fact] = count = _count(entry["count"])
        _require(0 < count <= tally.observations)
        if isinstance(fact, Reading) and fact.width:
            tally.add_rows(fact, *_rows(entry, fact))
        if own := entry.get("statistics"):
            _require(fact in tally.rows)
            tally.add_statistics(fact, _statistics(own))
    for entry in group["sums"]:
        key = SumKey(tuple(_record(Unknown, one) for one in entry["unknowns"]), _typed(entry["is_evidence"], bool))
        _require(key not in tally.sums and len(set(key.unknowns)) == len(key.unknowns))
        tally.add_sum(key, _running(entry, len(key.unknowns)))
    _require(tally.steps or not (tally.observations or tally.counts or tally.sums))
    return tally


def _rows(entry: Any, reading: Reading) -> tuple[Array, Counts]:
    rows, repeats = _array(entry["rows"]), list(map(_count, entry["repeats"]))
    _require(any(repeats) and rows.shape == (len(repeats), reading.width) and sum(repeats) <= entry["count"])
    numbers = rows.astype(float, copy=False)
    if OWN_NUMBERS[reading.ends] == 2:  # only an interval's ends may be infinite
        _require((numbers[:, 0] <= numbers[:, 1]).all())
        numbers = numbers[:, 2:]
    _require(np.isfinite(numbers).all())
    return rows, np.array(repeats, np.int64)


def _statistics(entry: Any) -> Statistics:
    sums, triangle = _floats(entry["sums"]), None if entry["triangle"] is None else _floats(entry["triangle"])
    _require(sums.ndim == 1 and (triangle is None or (triangle.ndim == 2 and triangle.size)))
    _require(np.isfinite(sums).all() and (triangle is None or np.isfinite(triangle).all()))
    return Statistics(sums, triangle)


def _running(entry: Any, unknowns: int) -> Running:
    product, correction = _weights(entry["product"]), entry["correction"]
    _require(len(product.shape) == 1 + unknowns and len(product) == 1 and product.data.size)
    if correction is None:
        return Running(product)
    correction = _weights(correction)
    _require(type(correction) is type(product) and correction.shape == product.shape)
    return Running(product, correction)


def _array_entry(array: Array) -> Any:
    if array.dtype == object:
        return {"shape": array.shape, "fractions": list(map(str, array.flat))}
    return {"shape": array.shape, "floats": base64.b64encode(array.astype("<f8").tobytes()).decode()}


def _array(entry: Any) -> Array:
    if "floats" in entry:
        return _floats(entry)
    return np.array(list(map(_fraction, entry["fractions"])), object).reshape(entry["shape"])


def _floats(entry: Any) -> Floats:
    return np.frombuffer(base64.b64decode(entry["floats"]), "<f8").reshape(entry["shape"])


def _fraction(text: str) -> Fraction | float:
    if text in ("inf", "-inf", "nan"):
        return float(text)
    _require(_FRACTION.fullmatch(text))  # a long exponent would take for ever to write out
    return Fraction(text)


def _weights(entry: Any) -> Weights:
    data = _array(entry)
    _require(data.dtype != object or not any(value < 0 for value in data.flat))
    return numbers_for(data.dtype == object)(data)
