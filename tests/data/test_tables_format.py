"""Classifiers that earlier releases wrote."""

from fractions import Fraction
from pathlib import Path

import pytest

from tests.support import six_digits

PETS = Path(__file__).parent / "tables/1/pets.yaml"


def pooled(own, both, pooling, values):
    """Both classes have 60 rows, so their totals cancel."""
    return own + pooling / 2 + (both + pooling) / (120 + pooling * values)


@pytest.mark.parametrize(
    ("room", "size", "in_room", "of_size"),
    [("r0", 1, (3, 1), (21, 0)), ("r9", 3.5, (3, 1), (18, 15)), ("r39", 5, (0, 2), (0, 30))],
)
def test_tables_of_the_first_format_open_whole(bayes, room, size, in_room, of_size):
    """Rooms n = 0 to 19 had three cats of size 1 + n % 3 and a dog of size 2 + n % 4; 20 to 39 had two such dogs."""
    cat, dog = (
        pooled(one, sum(in_room), Fraction(3), 40) * pooled(other, sum(of_size), Fraction(1, 2), 4)
        for one, other in zip(in_room, of_size, strict=True)
    )
    result = bayes("run", PETS, f"room={room},size={size}", "--exact", "--format", "json").json
    assert result["posterior"]["hypothesis"] == {"cat": str(cat / (cat + dog)), "dog": str(dog / (cat + dog))}
    found = bayes("predict", PETS, "-", stdin=f"room,size\n{room},{size}\n").numbers
    assert found == six_digits([[cat / (cat + dog), dog / (cat + dog)]])
