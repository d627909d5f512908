"""Text in a CSV file."""

import csv
import io
import re

from bayescli.render.terminal import visible

# Where the decimal mark is a comma, a spreadsheet starts a new cell at each semicolon. It drops a byte-order mark.
_BEFORE_FORMULA = re.compile(
    r"\A(?![-+][0-9]*\.?[0-9]+(?:e[-+]?[0-9]+)?\Z)(?=[\s\ufeff]*[-=+@＝＋－＠])|(?<=;)(?=[\s\"]*[-=+@＝＋－＠])"
)


def cell(text: str) -> str:
    """One field. A leading apostrophe keeps a spreadsheet from running a label as a formula."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow([visible(_BEFORE_FORMULA.sub("'", text)), ""])
    return line.getvalue()[:-1]
