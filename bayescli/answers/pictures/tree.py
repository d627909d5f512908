"""Whether a tree is small enough to read."""

from collections.abc import Sequence

from bayescli.answers.tree import grow
from bayescli.engines.enumeration import Enumeration
from bayescli.engines.posterior import Posterior
from bayescli.model.errors import InputError
from bayescli.model.queries import Given

_MOST_ENDS = 64
_MOST_LEVELS = 10


def refuse_unreadable(engine: Enumeration, start: Posterior, turns: Sequence[int], given: Given) -> None:
    """Only growing it tells which branches are impossible, so it is grown a level at a time, while it is small."""
    for depth in range(1, len(turns) + 1):
        try:
            levels = grow(engine, engine.reaching(start, turns, given), turns[:depth], given, [])
        except InputError:  # the command itself will meet this, and explain it
            return
        ends = sum(int((~level.is_possible).sum()) for level in levels) + int(levels[-1].is_possible.sum())
        if ends > _MOST_ENDS or len(levels) > _MOST_LEVELS:
            cause = (
                f"this tree is too large to read: a picture has room for {_MOST_ENDS} ends and {_MOST_LEVELS} levels"
            )
            remedy = f"use --depth {depth - 1} or less" if depth > 1 else "pick another --variable"
            raise InputError(cause, None, f"{remedy}, or leave out --plot")
        if not levels[-1].is_possible.any():
            return
