"""Observations of a problem, as records, and each way of writing them down."""

import json
import re

from bayescli.model.functions import DATE_PARTS
from tests.fuzz.atoms import DATES

_LOCAL = ["1,234", "1.234", "1,5", "1.5", "987", "1,234.5", "1.234,5", "1 234", "1'234.5", "(2.5)", "02/03/2021"]


def field_value(dice, field):
    if field.kind in DATE_PARTS:
        return dice.choice(DATES) if dice.is_wild() else dice.one("2020-03-01 12:30", "2021-11-25", "25/11/2021 8:00")
    return dice.usually("a", "b", "A") if field.is_label else dice.one(dice.usually, dice.number)("1", "2", "0.5", "3")


def _value(dice, outcomes):
    if outcomes and not dice.is_wild():
        return dice.choice(outcomes)
    number = dice.one(dice.usually, dice.number)("0", "1", "1", "2", "3", dice.one("1", "0.5", "0.25", "2.75", "7"))
    if dice.chance(0.9):
        return number
    return dice.one(f"{dice.one('>', '>=', '<', '<= ')}{number}", f"{number}..{dice.number('3', '8')}", "NA", "")


def records(dice, names, count, ignorable=0):
    """They have the same fields, but for accidents. `ignorable` is the chance of a field that nothing uses."""
    variables = dice.some(names.variables, 1, 8)
    extras = [name for name, chance in (("times", 0.15), ("note", 0.1), ("id", ignorable)) if dice.chance(chance)]
    for at in range(count):
        record = {name: _value(dice, names.variables[name]) for name in variables}
        record |= {field.name: field_value(dice, field) for field in names.fields}
        record |= {
            name: dice.usually("1", "2", "0", "30") if name == "times" else dice.usually(str(at)) for name in extras
        }
        if dice.is_wild():
            record.pop(dice.choice(list(record) or [""]), None)
        if dice.chance(dice.wildness / 2):
            record[dice.odd()] = dice.odd()
        yield record


def evidence(dice, names):
    by_label = {label: dice.number("1", "0.5", "2", "0") for label in names.labels}
    formula = f"{dice.usually(*names.unknowns)} {dice.one('>', '+', '*', '^')} {dice.number()}"
    return {dice.one("likelihood", "log_likelihood"): by_label if by_label and dice.chance(0.7) else formula}


def as_text(dice, record):
    if len(record) == 1 and dice.chance(0.7):
        ((name, value),) = record.items()
        text = {"yes": name, "no": f"not {name}"}.get(value, value)
        return text + f"*{dice.number('2', '10', '0', '1000')}" * dice.chance(0.2)
    return dice.one(",", ",", ", ").join(f"{name}={value}" for name, value in record.items())


def as_json(dice, record):
    def value(text):
        if dice.chance(dice.wildness / 2):
            return dice.one("null", "true", "[]", "[1, 2]", "{}", '{"a": 1}', "NaN", "-Infinity", '"\\ud800"', "1E400")
        is_number = isinstance(text, str) and re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(e-?[0-9]+)?", text)
        return text if is_number else json.dumps(text, ensure_ascii=dice.chance(0.5))

    return "{" + ", ".join(f"{json.dumps(name)}: {value(text)}" for name, text in record.items()) + "}"


def as_table(dice, rows):
    separator = dice.one(",", ",", ",", ";", "\t", "|")
    header, end = list(rows[0]), separator * dice.chance(0.1)
    quoting, has_decimal_commas = dice.one(0, 0, 0.2, 1), separator == ";" and dice.chance(0.6)

    local = dice.one(0, 0, 0, 0.1, 0.6)

    def line(cells):
        cells = [dice.choice(_LOCAL) if cell[:1].isdigit() and dice.chance(local) else cell for cell in cells]
        cells = [cell.replace(".", ",") if has_decimal_commas else cell for cell in cells]
        quoted = ['"' + cell.replace('"', '""') + '"' if dice.chance(quoting) else cell for cell in cells]
        return separator.join(quoted) + end

    lines = [line(header), *(line(row.get(name, "") for name in header) for row in rows)]
    while dice.chance(0.25):
        total = [dice.one("Total", "Mean", "All", "Sum"), *(dice.number() for _ in header[1:])]
        extra = dice.one("", "A title", "# note", f"sep={separator}", lines[0], line(total), '"a\nb"', line(header[1:]))
        lines.insert(dice.one(0, len(lines), len(lines), dice.randrange(len(lines))), extra)
    return "\n".join(lines) + "\n" * dice.chance(0.9)


def as_lines(dice, names, rows):
    writers = dice.one([as_text], [as_json], [as_text, as_json])
    lines = [dice.choice(writers)(dice, row) for row in rows]
    if dice.chance(0.15):
        lines.insert(dice.randrange(len(lines)), dice.one("", "# note", as_json(dice, evidence(dice, names))))
    return "\n".join(lines) + "\n" * dice.chance(0.9)
