"""Installed fonts for the characters that matplotlib's own lacks."""

import contextlib
import os
import re
import unicodedata

from matplotlib import font_manager

_OWN = "DejaVu Sans"
# Chinese and Korean fonts have most of the same characters, in shapes that look wrong in Japanese.
_JAPANESE = re.compile(
    r"cjk-?(jp|-regular)|jp\b|jp-regular|japanese-gothic|ipa\w*g|takao|hiragino|角ゴシック|yugoth|meiryo"
)


def families_for(text: str) -> tuple[list[str], str]:
    """The fonts to try in turn, and the characters that none of them has."""
    manager, families = font_manager.fontManager, [_OWN]
    wanted = {one for one in text if unicodedata.category(one) not in ("Cc", "Cf")}
    missing = wanted - _held(manager.findfont(_OWN), wanted)
    # The system is asked afresh: matplotlib's cached list never learns of a font that was installed after it was made.
    for path in sorted(font_manager.findSystemFonts() if missing else (), key=_preference):
        with contextlib.suppress(OSError, RuntimeError, ValueError):  # damaged, or only bitmaps
            if missing and (held := _held(path, missing)):
                entry = font_manager.ttfFontProperty(font_manager.get_font(path))
                manager.ttflist = [entry, *(one for one in manager.ttflist if one.name != entry.name)]
                families.append(entry.name)
                missing -= held
    return [*families, "sans-serif"], "".join(sorted(missing))


def _held(path: str, characters: set[str]) -> set[str]:
    known = font_manager.get_font(path).get_charmap()
    return {one for one in characters if ord(one) in known}


def _preference(path: str) -> tuple[bool, bool, bool, str]:
    name = os.path.basename(path).lower()
    return not _JAPANESE.search(name), "serif" in name, bool(re.search("bold|italic|oblique|light|thin", name)), path
