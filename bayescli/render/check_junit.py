"""The results of `bayes check` as JUnit XML: a test case for each problem."""

from collections import Counter
from collections.abc import Sequence
from xml.etree import ElementTree

from bayescli.answers.check import Result
from bayescli.render.messages import mismatch
from bayescli.render.terminal import visible


def junit_xml(results: Sequence[Result]) -> bytes:
    counts = Counter(result.status for result in results)
    totals = {"tests": len(results), "failures": counts["failed"], "errors": counts["error"] + counts["inconclusive"]}
    attributes = {"name": "bayes check", **{name: str(count) for name, count in totals.items()}}
    suites = ElementTree.Element("testsuites", attributes)
    suite = ElementTree.SubElement(suites, "testsuite", attributes, skipped=str(counts["unchecked"]))
    for result in results:
        path = visible(result.path)
        case = ElementTree.SubElement(suite, "testcase", classname="bayes", name=path, file=path)
        if result.error:
            _add(case, "error", [str(result.error), result.error.remedy])
        elif result.status in ("failed", "inconclusive"):
            _add(
                case,
                "failure" if result.status == "failed" else "error",
                [mismatch(verdict) for verdict in result.verdicts if not verdict.holds],
            )
        elif result.status == "unchecked":
            _add(case, "skipped", ["evaluated, but it has no expectations"])
    ElementTree.indent(suites)
    xml: bytes = ElementTree.tostring(suites, encoding="utf-8", xml_declaration=True)
    return xml + b"\n"


def _add(case: ElementTree.Element, tag: str, lines: list[str]) -> None:
    # XML 1.0 cannot hold control characters, even escaped.
    ElementTree.SubElement(case, tag, message=visible(lines[0])).text = "\n".join(map(visible, lines))
