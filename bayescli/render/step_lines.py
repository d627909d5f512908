"""A line for each step. The columns are fixed at the start, since a stream's later steps are not known yet."""

from collections.abc import Iterable

from bayescli.answers.overview import MOST_LISTED, leaders
from bayescli.answers.report import Steps
from bayescli.model.problem import Model
from bayescli.parse.vocabulary import Vocabulary
from bayescli.render.layout import left, right
from bayescli.render.numbers import DEFAULT_DIGITS, for_people
from bayescli.render.terminal import Terminal, width_of

_GAP = "  "
_LEAST_TEXT_WIDTH = 11
_MOST_TEXT_WIDTH = 30


class StepLines:
    def __init__(self, terminal: Terminal, model: Model, digits: int | None) -> None:
        self._terminal = terminal
        self._model = model
        self._names = model.hypotheses.names
        self._digits = digits
        self._number_width = (digits or DEFAULT_DIGITS) + 5  # as in 1.23e-100
        self._count_width = self._text_width = self._leader_width = 0
        self._widths: list[int] = []

    def lines(self, steps: Steps) -> list[str]:
        lines = [] if self._count_width else [self._terminal.styled(self._start(steps), "dim")]
        terminal = self._terminal
        texts = {
            text: left(terminal.shortened(terminal.text(text), self._text_width), self._text_width)
            for text in set(steps.texts)
        }
        columns: list[Iterable[object]] = [steps.observations.tolist(), map(texts.__getitem__, steps.texts)]
        template = f"%{self._count_width}d{_GAP}%s"
        if self._leader_width:
            top, chances = leaders(steps.posterior)
            names = {
                at: terminal.shortened(terminal.text(self._names[at]), self._leader_width) for at in set(top.tolist())
            }
            columns += [for_people(chances, self._digits), map(names.__getitem__, top.tolist())]
            template += f"{_GAP}%{self._number_width}s{_GAP}%s"
        else:
            columns += [for_people(steps.posterior[:, at], self._digits) for at in range(len(self._names))]
            template += "".join(f"{_GAP}%{width}s" for width in self._widths)
        return lines + list(map(template.__mod__, zip(*columns, strict=True)))

    def _start(self, steps: Steps) -> str:
        """Chooses the columns, and returns their headings."""
        terminal = self._terminal
        self._count_width = max(6, len(str(steps.observations[-1])))
        longest = max(
            width_of(terminal.text(text)) for text in {*steps.texts[:100], *Vocabulary(self._model).words.names[:100]}
        )
        self._text_width = min(_MOST_TEXT_WIDTH, max(_LEAST_TEXT_WIDTH, longest))
        names = [terminal.text(name) for name in self._names[: MOST_LISTED + 1]]
        numbers = for_people(steps.posterior[-1:, : MOST_LISTED + 1], self._digits)
        self._number_width = max(self._number_width, *map(len, numbers))
        self._widths = [max(self._number_width, width_of(name)) for name in names]
        room = terminal.width - self._count_width - len(_GAP)
        span = sum(self._widths) + len(_GAP) * len(names)
        if len(names) <= MOST_LISTED and _LEAST_TEXT_WIDTH + span <= room:
            self._text_width = min(self._text_width, room - span)
            headings = list(map(right, names, self._widths))
        else:
            room -= self._number_width + 2 * len(_GAP)
            self._text_width = max(4, min(self._text_width, room // 2))
            self._leader_width = max(4, room - self._text_width)
            headings = [right("posterior", self._number_width), terminal.shortened("leader", self._leader_width)]
        text = left(terminal.shortened("observation", self._text_width), self._text_width)
        return _GAP.join([right("seen", self._count_width), text, *headings])
