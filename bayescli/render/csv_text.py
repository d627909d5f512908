"""Text in a CSV file."""

import csv
import io
import re

from bayescli.render.terminal import visible

_FORMULA = re.compile(r"\s*[-=+@＝＋－＠](?![0-9]*\.?[0-9]+(?:e[-+]?[0-9]+)?\Z)|\s*[=@]")


def cell(text: str) -> str:
    """One field. A leading apostrophe keeps a spreadsheet from running a label as a formula."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(["'" * bool(_FORMULA.match(text)) + visible(text), ""])
    return line.getvalue()[:-1]
