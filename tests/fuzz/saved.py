"""States and files of tables, changed and then sealed again, so that their checksums let the change through."""

import base64
import binascii
import copy
import hashlib
import json
import math
import struct
from functools import reduce
from operator import getitem

from tests.fuzz.corpus import STORED
from tests.fuzz.mutation import mutated_tree, slots

_NUMBERS = [0, 1, -1, 2, 3, 0.5, 1.0, 1000, 10**15, 10**15 + 1, 2**63 - 1, 2**63, 10**400, 1e308, math.inf, math.nan]
_FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, 7.0, 1e15, 1e200, -1e200, 1.7e308, 5e-324, math.inf, -math.inf, math.nan]
_ENDS = ["", "=", "()", "[]", "(]", "[)", "("]


def mutated_json(dice, document, donor):
    def changed(value):
        if isinstance(value, dict) and isinstance(value.get("shape"), list):
            return _other_array(dice, value)
        if dice.chance(0.2):
            return dice.one(None, True, False, dice.odd(), dice.choice(_NUMBERS))
        if isinstance(value, bool):
            return not value
        if isinstance(value, int):
            return dice.one(value + 1, value - 1, dice.choice(_NUMBERS))
        if isinstance(value, list):
            return copy.deepcopy(dice.one(value[1:], value[::-1], value + value[:1], [*value, dice.one(1, "a")]))
        if value in _ENDS:
            return dice.choice(_ENDS)
        texts = [parent[key] for parent, key in slots(document) if isinstance(parent[key], str)]
        return dice.one(dice.odd(), dice.choice(texts or [""]))

    return mutated_tree(dice, document, changed, donor)


def _other_array(dice, entry):
    """One that is sound in itself, with other values, another shape or the other kind of number."""
    shape = [size if type(size) is int and 0 <= size < 50 else 1 for size in entry["shape"][:4]]
    if dice.chance(0.4):
        shape = dice.one(shape[::-1], shape[1:], [*shape, 1], [*shape[:-1], dice.randrange(5)], [2, *shape[1:]])
    try:
        values = [value for (value,) in struct.iter_unpack("<d", base64.b64decode(entry["floats"]))]
    except (KeyError, TypeError, ValueError, binascii.Error, struct.error):
        values = []
    values = (values + [1.0] * math.prod(shape))[: math.prod(shape)]
    for at in dice.some(range(len(values)), 0, dice.one(1, len(values))):
        values[at] = dice.choice(_FLOATS)
    if ("floats" in entry) == dice.chance(0.85):
        return {"shape": shape, "floats": base64.b64encode(struct.pack(f"<{len(values)}d", *values)).decode()}
    return {"shape": shape, "fractions": [dice.number(str(value)) for value in values]}


def sealed_state(content, version=2):
    compact = json.dumps(content, separators=(",", ":"), sort_keys=True)
    head = {"format": "bayes state", "version": version, "sha256": hashlib.sha256(compact.encode()).hexdigest()}
    return json.dumps(head | {"state": content})


def edited_state(name, path, changes):
    """A stored problem, and its state with these changes to the mapping at that path."""
    stored = STORED / "states" / name
    content = json.loads(stored.with_suffix(".json").read_text())["state"]
    reduce(getitem, path, content).update(changes)
    return stored.with_suffix(".yaml").read_text(), sealed_state(content)


def tables_digest(data):
    return hashlib.sha256(data.rstrip()).hexdigest()[:16]
