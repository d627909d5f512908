"""A state as JSON, with every fact under its names. docs/state.md describes the format."""

import base64
import json
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from bayescli.data.state import State, Taken
from bayescli.data.statistics import Statistics
from bayescli.data.tally import SumKey, Tally, Unknown
from bayescli.model.axes import Array
from bayescli.model.errors import InputError, whole_file
from bayescli.model.fingerprint import Fingerprint, digest
from bayescli.model.labels import label_key
from bayescli.model.problem import Evidence, Fact, Outcome, Reading
from bayescli.model.running import Running
from bayescli.model.weights import Weights, numbers_for

FORMAT, VERSION = "bayes state", 2  # the first had no statistics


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
        saved = [Fingerprint(one["name"], tuple(one["outcomes"]), one["digest"]) for one in content["likelihood"]]
        if like:
            like.refuse_unlike(saved, content["by"], path)
        state = State(like.variables if like else saved, content["by"])
        state.name, state.origins = content["name"], dict(content["origins"])
        state.files = [Taken(**file) for file in content["files"]]
        names = _Names(state.variables)
        state.tallies = {label_key(group["label"]): _tally(group, names) for group in content["groups"]}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        if FORMAT.encode() in data[:100]:
            remedy = "restore it from a copy, or remove it and give the data again"
            raise InputError("this state is damaged, or was edited", whole_file(path), remedy) from None
        remedy = "name a state that bayes saved, or a file that does not exist yet"
        raise InputError("this is not a state file", whole_file(path), remedy) from None
    return state


def _compact(content: Any) -> bytes:
    return json.dumps(content, separators=(",", ":"), sort_keys=True).encode()


class _Names:
    def __init__(self, variables: Sequence[Fingerprint]) -> None:
        self._variables = {variable.name: at for at, variable in enumerate(variables)}
        self._outcomes = [{name: at for at, name in enumerate(variable.outcomes)} for variable in variables]

    def fact(self, entry: Any) -> Fact:
        at = self._variables[entry["variable"]]
        if "outcome" in entry:
            return Outcome(at, self._outcomes[at][entry["outcome"]])
        outcomes = frozenset(self._outcomes[at][name] for name in entry["outcomes"])
        return Reading(at, entry["ends"], outcomes, tuple(entry["labels"]), entry["width"])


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
    counts_entry = {"steps": tally.steps, "observations": tally.observations, "evidence": tally.summed_evidence}
    return {"label": tally.label, **counts_entry, "facts": facts, "sums": sums}


def _tally(group: Any, names: _Names) -> Tally:
    tally = Tally(group["label"])
    tally.steps, tally.observations, tally.summed_evidence = group["steps"], group["observations"], group["evidence"]
    for entry in group["facts"]:
        tally.counts[fact := names.fact(entry)] = entry["count"]
        if "rows" in entry:
            tally.add_rows(fact, _array(entry["rows"]), np.array(entry["repeats"], np.int64))
        if own := entry.get("statistics"):
            tally.add_statistics(fact, Statistics(_array(own["sums"]), own["triangle"] and _array(own["triangle"])))
    for entry in group["sums"]:
        key = SumKey(tuple(Unknown(**unknown) for unknown in entry["unknowns"]), entry["is_evidence"])
        tally.add_sum(key, Running(_weights(entry["product"]), entry["correction"] and _weights(entry["correction"])))
    return tally


def _array_entry(array: Array) -> Any:
    if array.dtype == object:
        return {"shape": array.shape, "fractions": list(map(str, array.flat))}
    return {"shape": array.shape, "floats": base64.b64encode(array.astype("<f8").tobytes()).decode()}


def _array(entry: Any) -> Array:
    if "floats" in entry:
        return np.frombuffer(base64.b64decode(entry["floats"]), "<f8").reshape(entry["shape"])
    values = [float(text) if text[-1] in "fn" else Fraction(text) for text in entry["fractions"]]  # inf and nan
    return np.array(values, object).reshape(entry["shape"])


def _weights(entry: Any) -> Weights:
    return numbers_for("fractions" in entry)(_array(entry))
