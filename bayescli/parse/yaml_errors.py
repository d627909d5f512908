"""YAML's syntax errors, with a remedy in the terms of someone who has never read its specification."""

import re

import yaml

from bayescli.model import limits
from bayescli.model.errors import InputError, Place, Source

QUOTE_IT = 'put the text in quotes, like "> 0.95"'
_STARTS_WITH_INDICATOR = re.compile(r"(?:^\s*-\s+|:\s+|[\[{,]\s*|^\s*)([>|*&%@`!])")


def syntax_error(error: yaml.MarkedYAMLError, source: Source) -> InputError:
    context, problem = error.context or "", error.problem or ""
    mark = error.problem_mark
    if error.context_mark is not None and (mark is None or _began_earlier(error)):
        mark = error.context_mark
    place = Place(source, mark.line, mark.column, 1) if mark else Place(source)
    cause = " ".join(f"this is not valid YAML: {problem} {context}".split())
    return InputError(cause, place, _remedy(context, problem, place.line_text, place.column))


def hidden_cause(line: str) -> str:
    """What YAML made of this line that its writer is unlikely to see."""
    if re.search(r"\w #\w", line):
        return 'YAML takes " #" for the start of a comment: put a label that contains it in quotes'
    if re.search(r"^\s*\u3000|[：，、｛｝［］]", line):
        return "YAML needs ASCII spaces, colons, commas and brackets, and this line has full-width ones"
    return 'YAML needs straight quotes ("), and this line has curly ones' if re.search("[“”]", line) else ""


def _began_earlier(error: yaml.MarkedYAMLError) -> bool:
    """An unclosed bracket or quote, or a missing colon, is only noticed lines after the mistake."""
    if error.context_mark is None or error.problem_mark is None or error.context_mark.line == error.problem_mark.line:
        return False
    return any(construct in (error.context or "") for construct in ("flow", "quoted scalar", "simple key"))


def _remedy(context: str, problem: str, line: str, column: int) -> str:
    if "\t" in line[: column + 1] or "tab character" in problem:
        return "YAML does not allow tabs here: indent with spaces"
    if line.startswith("```"):
        return "remove the lines of Markdown's code fence"
    if "nesting" in problem:
        return f"the limit is {limits.YAML_DEPTH} levels: look for brackets that are never closed"
    if "flow" in context and re.search(r"[\[,:]\s*\?\s*[,\]}]", line):
        return 'inside brackets, a question mark needs quotes: "?"'
    if "quoted scalar" in context:
        return "close the quotes; a backslash is safe only inside single quotes"
    if "flow" in context:
        if line[column : column + 1] == "[" and "]" not in line[column:]:
            return 'close this list with "]", and separate its items with commas'
        if line[column : column + 1] == "{" and "}" not in line[column:]:
            return 'close this mapping with "}", and separate its entries with commas'
    indicators = [found for found in _STARTS_WITH_INDICATOR.finditer(line) if found.start(1) <= column]
    if indicators and ("scanning" in context or "flow node" in context):
        return f'text that starts with "{indicators[-1][1]}" needs quotes: {QUOTE_IT}'
    if "flow" in context:
        return (
            'separate entries with commas, and close each bracket; inside them, text with [ ] { } or ": " needs quotes'
        )
    if "mapping values" in problem:
        return 'text that contains ": " needs quotes; otherwise check the indentation and the colon of the line above'
    if re.match(r"\s*-\S", line):
        return "put a space after the dash"
    if "simple key" in context:
        return 'write "name: value", with a space after the colon'
    return "line this up with the entries beside it; text that starts with a bracket or a quote needs quotes of its own"
