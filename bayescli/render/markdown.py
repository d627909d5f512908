"""A report as GitHub-flavoured Markdown."""

import io
import re
from collections.abc import Callable, Iterable, Sequence

from bayescli.render.handout import Block, Handout, as_math, is_text, unstyled
from bayescli.render.layout import Column, Curve
from bayescli.render.terminal import Terminal

_SPECIAL = re.compile(
    # GitHub finds mathematics, emoji, mentions and addresses after it has undone the escapes, but not in code.
    r"(?P<code>(?:\$[^$`|\\]*[^$`|\\\s]\$|:[-+\w]+:(?![0-9])|@(?=\w)|://|(?i:www)\.)+)"
    r"|[\\`*\[\]|~$#^]|<(?!=? )|&(?! )|(?<![^\W_])_|_(?![^\W_])"
)
_EDGE_SPACE = re.compile(r"\A\s|\s\Z")
_BLOCK_START = re.compile(r"\A(?:[0-9]+(?=[.)])|(?=[-+>=]))")


def as_markdown(write: Callable[[Terminal], None]) -> str:
    """Whatever `write` puts on the page that it is given."""
    stream = io.StringIO()
    write(MarkdownPage(stream))
    return stream.getvalue()


class MarkdownPage(Handout):
    WIDTH = 100

    def table(self, labels: Column, columns: Sequence[Column]) -> list[str]:
        return [self.head([labels, *columns]), *self.rows([labels, *columns])]

    def head(self, columns: Sequence[Column], text_room: int = 0) -> str:
        headings = self._row(self._inline(column.heading.replace("\n", " ")) for column in columns)
        sides = self._row("--:" if at and not is_text(column) else ":--" for at, column in enumerate(columns))
        return Block(f"{headings}\n{sides}")

    def plot(self, curves: Sequence[Curve], ends: tuple[str, str], drawing: Sequence[str]) -> list[str]:
        """The labels of the ends are indented too far to close the fence."""
        return [Block("\n".join(["```text", *map(unstyled, drawing), "```"]))]

    def _escaped(self, text: str) -> str:
        return _SPECIAL.sub(lambda found: f"`{found[0]}`" if found["code"] else f"\\{found[0]}", text)

    def _inline(self, line: str) -> str:
        return _EDGE_SPACE.sub(lambda found: f"&#{ord(found[0])};", super()._inline(line))

    def _typeset(self, figure: str) -> str:
        return as_math(figure) if "/" in figure else figure

    def _bold(self, markup: str) -> str:
        return f"**{markup}**"

    def _stem(self, stem: str) -> str:
        return "`" + stem.rstrip().replace(" ", "\xa0") + "` "

    def _paragraph(self, markup: str, style: str) -> str:
        if style == "title":
            return f"### {markup}"
        return self._bold(markup) if style == "bold" else _BLOCK_START.sub(r"\g<0>\\", markup)

    def _row(self, cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"
