"""Labels that some format would read as markup, and a problem that has them in every place."""

import json

from hypothesis import strategies as st

ODD = [
    *("a|b", r"a\|b", "`code`", "<script>alert(1)</script>", "[link](x.html)", "![i](x.png)", "$x$", "$$y$$", "$5"),
    *(r"\input{x}", "50% & more", "a_b _c_", "*d* ~~e~~", "a--b---c", "[1] f", "* g", '"h" \'i\'', "end", "#35;"),
    *("&amp;", "1/2", "1e-05", "<<j>>,,k", "!`l ?`m", "^^5c", "{n", "o}", "p\\", r"\N \l", ":smile:", "www.q.org"),
    *("r@s.org", "1. t", "- u", "# v", "%%{init: {}}%%", "direction TB", "fa:fa-car", "style w:#f;", "-->"),
]  # fmt: skip
# Printable, since any other character is spelt out.
_CHARACTERS = st.characters(categories=["L", "N", "P", "S"]) | st.characters(min_codepoint=32, max_codepoint=126)
LABELS = st.lists(st.sampled_from([*ODD, *" \u3000`$\\|_*:@"]) | _CHARACTERS, min_size=1, max_size=6).map("".join)
LABELS = LABELS.filter(str.strip)


def problem_with(label):
    """As the title, a hypothesis (which the note on counts names too) and the outcome that is seen."""
    rows = {label: {label: 3, "anything else": 1}, "the rival": {label: 1, "anything else": 1}}
    content = {"title": label, "hypotheses": list(rows), "likelihood": {"what is seen": rows}}
    content |= {"observations": [{"what is seen": label}], "queries": ["mode(hypothesis)"]}
    return json.dumps(content, ensure_ascii=False)
