"""A report as a fragment of LaTeX, which needs array, booktabs, longtable and a font encoding with all of ASCII."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from bayescli.render.handout import Block, Handout, Row, as_math, is_text
from bayescli.render.layout import Column, Curve, column_groups, span

_GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
        re.findall(
            r"\w+",
            "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon"
            " varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega",
        ),
        strict=True,
    )
)
_SYMBOLS = {"×": "times", "±": "pm", "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∞": "infty"}
_SYMBOLS |= {"◀": "triangleleft", "∩": "cap", "∪": "cup", "∧": "wedge", "∨": "vee", "∈": "in", "∼": "sim", "∣": "mid"}
_SYMBOLS |= {"⩽": "leq", "⩾": "geq", "≦": "leq", "≧": "geq"}
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar", "\u0307": "dot", "\u0308": "ddot"}
_ACCENTS |= {"\u0300": "grave", "\u0301": "acute", "\u0306": "breve", "\u030c": "check", "\u20d7": "vec"}
_SCRIPTS = {"sub": "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₒₓₕₖₗₘₙₚₛₜᵢⱼᵣᵤᵥ", "super": "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁱⁿᶜᵀ"}
_NAMED = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "`": "asciigrave", "'": "quotesingle"}
_NAMED |= {'"': "quotedbl", "<": "less", ">": "greater", "|": "bar"}
_BARS = {block: rf"\rule{{.45em}}{{{eighths}pt}}" for eighths, block in enumerate("▁▂▃▄▅▆▇█", 1)}
_ESCAPES = {
    **_BARS,
    **{character: f"\\{character}" for character in "#$%&_{} "},
    **{character: f"\\text{name}{{}}" for character, name in _NAMED.items()},
    **{character: f"$\\{name}$" for character, name in (_SYMBOLS | _GREEK).items()},
    "[": "{[}",
    "*": "{*}",
    "−": "$-$",
    "": r"\kern0pt{}",
}
_SPECIAL = re.compile(
    r"(?<=([-,<>]))(?=\1)"  # a pair that would be joined into a dash or a quotation mark
    rf"|[#$%&_{{}}−{re.escape(''.join(_NAMED | _SYMBOLS | _BARS))}]"
    r"|\A[\[* ]|(?<= ) "  # the end of the row before would take a bracket or a star for its own
    rf"|(?<![Ͱ-Ͽ])[{''.join(_GREEK)}](?![Ͱ-Ͽ])"  # alone it is a symbol, which pdfLaTeX has only in mathematics
)
_MARKED = re.compile(
    rf"(?P<sub>[{_SCRIPTS['sub']}]+)|(?P<super>[{_SCRIPTS['super']}]+)"
    # Unicode has one character for a few of these, which pdfLaTeX lacks.
    rf"|(?P<accented>(?:[A-Za-z0-9]|(?<![Ͱ-Ͽ])[{''.join(_GREEK)}])[{''.join(_ACCENTS)}]+|[ȧḡḢḣṁṅṗṙṡṽẇẊẋẌẍẎẏẐẑẼẽỸỹȲȳᾱῑῡ])"
)
_GAP = " "  # a little less than it is, since points, commas and brackets are narrower than digits
_LEAST_WRAPPED = 30  # characters
_LONGEST_UNBROKEN = 24  # rows: a longtable cannot stand in a slide, a float or a column, so short tables avoid it
_LOOK = r"\small\setlength{\tabcolsep}{4pt}\renewcommand{\arraystretch}{1.35}"
_SHORT = (f"\\medskip\\noindent{{{_LOOK}%\n\\begin{{tabular}}", r"\end{tabular}\par}\medskip")
_LONG = (f"{{{_LOOK}\n\\begin{{longtable}}[l]", r"\end{longtable}}")
_PLOT_WIDTH, _PLOT_ROW, _THINNEST = 240, 10, 0.3  # points


def _plain(text: str) -> str:
    return _SPECIAL.sub(lambda found: _ESCAPES[found[0]], text)


def _marked(found: re.Match[str]) -> str:
    letters = unicodedata.normalize("NFKD", found[0])
    if found.lastgroup in _SCRIPTS:
        return rf"\text{found.lastgroup}script{{{_plain(letters)}}}"
    markup = rf"\{_GREEK[letters[0]]}" if letters[0] in _GREEK else letters[0]
    for mark in letters[1:]:
        markup = rf"\{_ACCENTS[mark]}{{{markup}}}"
    return f"${markup}$"


class _Head(str):
    """A table's columns and headings, without the environment, which depends on how many rows will come."""


class LatexPage(Handout):
    WIDTH = 68  # digits in a line of the article class, with some to spare for powers of ten

    def __init__(self, stream: TextIO) -> None:
        super().__init__(stream)
        self._held: list[str] = []  # the head and rows of a table that may yet turn out long
        self._is_in_long_table = False

    def write(self, lines: Iterable[str], end: str = "\n") -> None:
        super().write(self._in_environments(lines), end)

    def _in_environments(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            if not isinstance(line, Row):
                yield from self._table_end()
            if isinstance(line, _Head) or self._held:
                self._held.append(line)
            else:
                yield line
            if len(self._held) > 1 + _LONGEST_UNBROKEN:
                (head, *rows), self._held, self._is_in_long_table = self._held, [], True
                yield Block("\n".join([_LONG[0] + head, r"\endhead", r"\bottomrule", r"\endfoot", *rows]))

    def _table_end(self) -> Iterator[str]:
        if self._held:
            yield Block(_SHORT[0] + "\n".join([*self._held, r"\bottomrule", _SHORT[1]]))
        elif self._is_in_long_table:
            yield Row(_LONG[1])
        self._held, self._is_in_long_table = [], False

    def table(self, labels: Column, columns: Sequence[Column]) -> list[str]:
        """A table too wide for the paper gets shorter headings, then wraps its labels, and then is split."""
        if labels.width + span(columns, _GAP) > self.width:
            columns = [column.narrowed() for column in columns]
        room = min(labels.width, max(_LEAST_WRAPPED, self.width - span(columns, _GAP)))
        lines: list[str] = []
        for group in column_groups(columns, _GAP, self.width - room):
            lines += [self.head([labels, *group], room), *self.rows([labels, *group]), ""]
        return lines

    def head(self, columns: Sequence[Column], text_room: int) -> str:
        def side(column: Column, is_first: bool) -> str:
            if not (is_first or is_text(column)):
                return "r"
            room = max(text_room, _LEAST_WRAPPED // 2)
            return "l" if column.width <= room else rf">{{\raggedright\arraybackslash}}p{{{room / 2:g}em}}"

        sides = "".join(side(column, not at) for at, column in enumerate(columns))
        headings = self._row(self._heading(column.heading) for column in columns)
        return _Head("\n".join([f"{{@{{}}{sides}@{{}}}}", r"\toprule", headings, r"\midrule"]))

    def _heading(self, heading: str) -> str:
        stack = r"\\".join(map(self._inline, heading.split("\n")))
        return rf"\begin{{tabular}}[b]{{@{{}}r@{{}}}}{stack}\end{{tabular}}" if "\n" in heading else stack

    def plot(self, curves: Sequence[Curve], ends: tuple[str, str], drawing: Sequence[str]) -> list[str]:
        lines = [_SHORT[0] + "{@{}ll@{}}"]
        for name, heights, rows in curves:
            points = (heights / heights.max() * rows * _PLOT_ROW).clip((heights > 0) * _THINNEST).tolist()
            bars = "".join(rf"\rule{{{_PLOT_WIDTH / len(points):.2f}pt}}{{{point:.1f}pt}}" for point in points)
            lines.append(self._row([name, bars]) + "[3pt]")
        first, last = map(self._cell, ends)
        lines.append(self._row(["", rf"\makebox[{_PLOT_WIDTH}pt]{{{first}\hfill\quad {last}}}"]))
        return [Block("\n".join([*lines, _SHORT[1]]))]

    def _escaped(self, text: str) -> str:
        if text.isascii():
            return _plain(text)
        text, parts, done = unicodedata.normalize("NFC", text), [], 0
        for found in _MARKED.finditer(text):
            parts += [_plain(text[done : found.start()]), _marked(found)]
            done = found.end()
        return "".join(parts) + _plain(text[done:])

    def _typeset(self, figure: str) -> str:
        return as_math(figure)

    def _bold(self, markup: str) -> str:
        return rf"\textbf{{{markup}}}"

    def _stem(self, stem: str) -> str:
        return rf"\hspace*{{{len(stem) // 4}em}}"

    def _paragraph(self, markup: str, style: str) -> str:
        if style in ("title", "bold"):
            size = r"\large" * (style == "title")
            return rf"\medskip\noindent{{{size}\bfseries{{}}{markup}\par}}\nopagebreak"
        return rf"\noindent{{\footnotesize{{}}{markup}\par}}" if style == "dim" else rf"\noindent{{}}{markup}\par"

    def _row(self, cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"
