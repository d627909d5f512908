"""The `observations` key of a problem file: a list, a tally, columns or data files."""

from bayescli.model import limits
from bayescli.model.errors import InputError, Place, listed, quoted
from bayescli.model.labels import fold
from bayescli.model.problem import DataFile, Observation
from bayescli.parse.domains import is_range, read_domain
from bayescli.parse.literals import read_literal
from bayescli.parse.nodes import Items, Node, Pair, Pairs, Scalar, as_list, scalar_at
from bayescli.parse.numbers import read_count
from bayescli.parse.observations import OWN_FIELDS, ObservationReader
from bayescli.parse.vocabulary import NOT_OBSERVED

Listing = list[tuple[Observation | DataFile, Place]]


def read_listing(node: Node, reader: ObservationReader, warnings: list[str]) -> Listing:
    listing: Listing = []
    known: dict[str, Observation] = {}
    for item in as_list(node):
        if isinstance(item, Scalar):
            if item.text not in known:
                known[item.text] = reader.read(item)
            listing.append((known[item.text], item))
        elif isinstance(item, Pairs) and _names_a_file(item, reader):
            from bayescli.parse.data_files import read_data_files

            listing += [(file, item) for file in read_data_files(item, reader.model)]
        elif isinstance(item, Pairs) and _are_columns(item, reader):
            listing += [(reader.read(row), row) for row in _rows(_columns(item, reader, warnings))]
        elif isinstance(item, Pairs) and _is_tally(item, reader, stands_alone=item is node):
            for key, count in item.pairs:
                times = (once := reader.read(key)).times * read_count(count, reader.model.constants)
                listing.append((once._replace(times=min(times, limits.OBSERVATIONS + 1)), key))
        else:
            # A slip in the file's own evidence is a fault in the model, not a bad value to skip.
            is_evidence = isinstance(item, Pairs) and any("likelihood" in key.text for key, _ in item.pairs)
            listing.append((reader.read(item, may_skip=not is_evidence), item))
    return listing


def _names_a_file(node: Pairs, reader: ObservationReader) -> bool:
    """Unless the problem has a field or an outcome called "file"."""
    keys = (key for key, _ in node.pairs if fold(key.text) == "file")
    return any(not (reader.fields.matches(key.text) or reader.vocabulary.outcomes(key.text)) for key in keys)


def _are_columns(node: Pairs, reader: ObservationReader) -> bool:
    return any(isinstance(value, Items) and reader.fields.matches(key.text) for key, value in node.pairs)


def _columns(node: Pairs, reader: ObservationReader, warnings: list[str]) -> Pairs:
    """Without those that nothing uses, and with ranges written out."""
    if spare := reader.spare_columns([key for key, _ in node.pairs]):
        names = listed([key.text for key in spare])
        warnings.append(f"{spare[0]}: ignored columns that the likelihood does not use: {names}")
    pairs = [(key, value) for key, value in node.pairs if key not in spare]
    length = next(len(value.items) for _, value in pairs if isinstance(value, Items))
    return Pairs(node, [(key, _written_out(key, value, length, reader)) for key, value in pairs])


def _written_out(key: Scalar, node: Node, length: int, reader: ObservationReader) -> Node:
    if not (isinstance(node, Scalar) and node.is_plain and is_range(node)) or reader.readings.declares(
        key.text, node.text
    ):
        return node
    try:
        domain = read_domain(node, reader.model.constants, [])
    except InputError:
        return node  # a label, or an interval such as 5..inf
    if reader.vocabulary.names.matches(key.text) and reader.readings.is_value(node.text, node):
        if domain.size != length:
            return node
        cause = f"{quoted(node.text)} could be a value for each row, or an interval that holds every row's value"
        raise InputError(cause, node, "list the values, or put the interval in quotes")
    if domain.size != length:
        cause = f"this range has {domain.size:,} values, and the first list has {length:,}"
        raise InputError(cause, node, "give each field a value in every row; a label goes in quotes")
    texts = []
    for name, value in zip(domain.labels.names, domain.numbers(True), strict=True):
        literal = read_literal(name, node)
        texts.append(name if literal and literal.value == value else str(value))  # a name may be rounded
    return Items(node, [scalar_at(node, text) for text in texts])


def _rows(node: Pairs) -> list[Pairs]:
    """A single value beside lists holds for every row."""
    columns = [value for _, value in node.pairs if isinstance(value, Items)]
    if uneven := next((column for column in columns if len(column.items) != len(columns[0].items)), None):
        cause = f"this list has {len(uneven.items):,} values, and the first has {len(columns[0].items):,}"
        raise InputError(cause, uneven, "give each field a value in every row, or NA")

    def row(at: int) -> list[Pair]:
        return [(key, value.items[at] if isinstance(value, Items) else value) for key, value in node.pairs]

    return [Pairs(place, row(at)) for at, place in enumerate(columns[0].items)]


def _is_tally(node: Pairs, reader: ObservationReader, stands_alone: bool) -> bool:
    """Whether a mapping counts outcomes. In a list, an event's name is a field; standing alone, it is counted."""
    keys = [key for key, _ in node.pairs]
    are_fields = [bool(reader.fields.matches(key.text) or OWN_FIELDS.matches(key.text)) for key in keys]
    are_outcomes = [bool(reader.owners(key.text, key)) for key in keys]
    if not stands_alone:
        return any(are_outcomes) and not any(are_fields)
    if any(is_field and not is_outcome for is_field, is_outcome in zip(are_fields, are_outcomes, strict=True)):
        return False
    vocabulary = reader.vocabulary
    answers = [
        value.text
        for key, value in node.pairs
        if (variable := vocabulary.names.find(key.text)) is not None
        and isinstance(value, Scalar)
        and (vocabulary.value_of(variable, value.text) is not None or fold(value.text) in NOT_OBSERVED)
    ]
    if len(answers) < len(keys):
        return True
    is_bernoulli = any(variable.is_bernoulli for variable in vocabulary.variables)
    if "0" in answers and set(answers) <= {"0", "1"} and not is_bernoulli:
        remedy = 'write "no" if the event did not happen, or leave it out if nobody looked'
        raise InputError('0 could mean "no" or "never counted" here', node, remedy)
    return False
