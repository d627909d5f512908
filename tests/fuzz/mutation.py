"""Small changes to text, to its bytes, and to trees of lists and mappings."""

import copy
import re

_TOKEN = re.compile(r"\d+(?:\.\d+)?(?:e-?\d+)?%?|\w+|\s+|.", re.DOTALL)
_SIGNS = [
    *"()[]{},:;|=<>*^/-+%\"'`#!?.\\",
    *["==", "!=", ">=", "..", "**"],
    *["&a", "*a", "!!str", "!!binary", "<<:", "---", "...", ">-", "|+"],
    *["\n", "\r", "\r\n", "\t", " ", "\n  ", "- ", ": ", "? ", " not ", " next ", " if ", " step ", "%YAML 1.1\n"],
]


def mutated_text(dice, text):
    tokens = _TOKEN.findall(text) or [""]
    for _ in range(dice.one(1, 1, 1, 2, 4)):
        at = dice.randrange(len(tokens))
        end = at + dice.one(1, 1, 2, 3, 8)
        numbers = [place for place, token in enumerate(tokens) if token[:1].isdigit()]
        words = [place for place, token in enumerate(tokens) if token[:1].isalpha()]
        match dice.randrange(10):
            case 0 | 1 | 2 if numbers:
                tokens[dice.choice(numbers)] = dice.odd()
            case 3 | 4 if words:
                tokens[dice.choice(words)] = dice.one(tokens[dice.choice(words)], dice.odd(), tokens[at].upper())
            case 5:
                tokens[at:end] = [""]
            case 6:
                tokens[at:end] = ["".join(tokens[at:end]) * dice.one(2, 2, 3, 49, 60, 1200)]
                tokens[at] += dice.choice(" 1a,.(") * 50_000 * dice.chance(0.1)
            case 7:
                (opening, closing), depth = (
                    dice.one("()", "[]", "{}", '""', ("-", ""), ("f(", ")")),
                    dice.one(1, 48, 999),
                )
                tokens[at:end] = [opening * depth, *tokens[at:end], closing * depth]
            case 8:
                tokens[at:] = [""] if dice.chance(0.3) else [dice.odd(), *tokens[at:]]
            case _:
                tokens.insert(at, dice.choice(_SIGNS))
    return "".join(tokens)[:100_000]


def encoded(dice, text):
    """Now and then with other line ends, in another encoding, or damaged."""
    if not dice.chance(dice.wildness / 2):
        return text.encode("utf-8", "surrogatepass")
    text = text.replace("\n", dice.one("\n", "\r\n", "\r", "\n\n"))
    data = bytearray(text.encode(dice.one("utf-8", "utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"), "replace"))
    if data and dice.chance(0.4):
        data[dice.randrange(len(data))] = dice.randrange(256)
    return bytes(data[: dice.randint(0, len(data))] if dice.chance(0.2) else data)


def slots(tree):
    """Each container in it, with each of its keys."""
    for key in list(tree) if isinstance(tree, dict) else range(len(tree)) if isinstance(tree, list) else ():
        yield tree, key
        yield from slots(tree[key])


def mutated_tree(dice, tree, changed, donor):
    """`changed` gives a value to stand in another's place. Parts of the donor are grafted on."""
    root = [copy.deepcopy(tree)]
    for _ in range(dice.one(1, 1, 1, 2, 3)):
        parent, key = dice.choice(list(slots(root[0])) or [(root, 0)])
        grafts = list(slots([donor]))
        other, other_key = dice.choice([slot for slot in grafts if slot[1] == key and dice.chance(0.9)] or grafts)
        graft = copy.deepcopy(other[other_key])
        match dice.randrange(12):
            case 0 if parent is not root:
                del parent[key]
            case 1 | 2:
                parent[key] = graft
            case 3 if isinstance(parent, list):
                parent.insert(key, copy.deepcopy(dice.one(parent[key], graft)))
            case 3:
                other, other_key = dice.choice(grafts)
                parent[str(other_key)] = copy.deepcopy(other[other_key])
            case 4 if isinstance(parent, dict):
                parent[dice.one(dice.odd(), str(changed(key)), key.upper())] = parent.pop(key)
            case 4:
                dice.shuffle(parent)
            case 5:
                value = parent[key]
                parent[key] = dice.one([], {}, [value], {dice.odd(): value}, [[]], "")
            case _:
                parent[key] = changed(parent[key])
    return root[0]
