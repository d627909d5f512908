"""What one run keeps for the next: tallies, the likelihood that they are tied to, and where they came from."""

import hashlib
import os
import uuid
from collections.abc import Sequence
from typing import NamedTuple

from bayescli.data.tally import Tallies, Tally, add_each
from bayescli.model.errors import InputError, listed, quoted, whole_file
from bayescli.model.fingerprint import Fingerprint
from bayescli.model.labels import fold

_READ_BYTES = 1 << 20
_RESTORE = "restore it from a copy, or remove it and give the data again"
OWN_NUMBERS = {"": 0, "=": 1, "()": 2, "(]": 2, "[)": 2, "[]": 2}  # of a reading with these ends


class Taken(NamedTuple):
    """A data file whose observations a state holds."""

    path: str
    relative: str  # to the state's folder, in case the two are moved together
    size: int
    sha256: str

    @classmethod
    def of(cls, path: str, state_path: str) -> "Taken":
        real, size = os.path.realpath(path), os.path.getsize(path)
        folder = os.path.dirname(os.path.realpath(state_path))
        is_near = os.path.splitdrive(real)[0] == os.path.splitdrive(folder)[0]
        return cls(real, os.path.relpath(real, folder) if is_near else real, size, _sha256(real, size))


class State:
    """`origins` counts the observations that each state ever took in first hand, under a random name for that state.

    Copies and merges carry the names along, which is how two states are known to share observations.
    """

    def __init__(self, variables: Sequence[Fingerprint], by: str) -> None:
        self.variables = variables
        self.by = by
        self.tallies: Tallies = {}
        self.files: list[Taken] = []
        self.origins: dict[str, int] = {}
        self.name = ""

    @property
    def observations(self) -> int:
        return sum(tally.observations for tally in self.tallies.values())

    def take(self, tallies: Tallies, files: Sequence[Taken]) -> None:
        self.refuse_taken(files)
        add_each(self.tallies, tallies)
        self.files += files
        if count := sum(tally.observations for tally in tallies.values()):
            self.name = self.name or uuid.uuid4().hex
            self.origins[self.name] = self.origins.get(self.name, 0) + count

    def merge(self, other: "State", path: str) -> None:
        if not self.origins.keys().isdisjoint(other.origins):
            cause = "it shares observations with an earlier state here, as a copy or a merge of that one would"
            raise InputError(cause, whole_file(path), "give each run or machine a new state, and merge each once")
        known = {(file.path, file.sha256) for file in self.files}
        if twice := next((file for file in other.files if (file.path, file.sha256) in known), None):
            cause = f"it and an earlier state here have both taken in {twice.path}"
            raise InputError(cause, whole_file(path), "merged, they would count that file twice")
        for key in self.tallies.keys() & other.tallies.keys():
            ours, theirs = _shapes(self.tallies[key]), _shapes(other.tallies[key])
            if any(ours[part] != theirs[part] for part in ours.keys() & theirs.keys()):
                cause = "its sums have other shapes than those of an earlier state here, so one of them was edited"
                raise InputError(cause, whole_file(path), _RESTORE)
        add_each(self.tallies, other.tallies)
        self.files += other.files
        self.origins |= other.origins

    def covers(self, other: "State") -> bool:
        return all(count <= self.origins.get(name, 0) for name, count in other.origins.items())

    def refuse_taken(self, files: Sequence[Taken], remedy: str = "") -> None:
        earlier: dict[str, list[Taken]] = {}
        for file in self.files:
            for path in {file.path, file.relative}:
                earlier.setdefault(path, []).append(file)
        for file in files:
            for old in [*earlier.get(file.path, ()), *earlier.get(file.relative, ())]:
                if old.sha256 == file.sha256:
                    remedy = (
                        remedy or "leave it out; if these really are new observations, rename the file or pipe it in"
                    )
                    raise InputError("the state has already taken in this file", whole_file(file.path), remedy)
                if old.size < file.size and old.sha256 == _sha256(file.path, old.size):
                    cause = f"the state has already taken in this file's first {old.size:,} bytes"
                    grown = "if it has grown, pipe in only what is new, under any header; if all is new, rename it"
                    raise InputError(cause, whole_file(file.path), remedy or grown)

    def refuse_unlike(self, saved: Sequence[Fingerprint], by: str, path: str) -> None:
        ours, theirs = ({one.name: one.digest for one in variables} for variables in (self.variables, saved))
        if ours != theirs:
            changed = [name for name in {**ours, **theirs} if ours.get(name) != theirs.get(name)]
            cause = f"this state was saved under a different likelihood for {listed(changed)}"
            remedy = "use the model and the --set that it was saved with, or start a new state from the data"
            raise InputError(cause, whole_file(path), remedy)
        if fold(by) != fold(self.by):
            cause = f"this state was saved {f'with --by {quoted(by)}' if by else 'without --by'}"
            raise InputError(cause, whole_file(path), "group the observations as it does, or start a new state")


def damaged(path: str) -> InputError:
    return InputError("this state is damaged, or was edited", whole_file(path), _RESTORE)


def _shapes(tally: Tally) -> dict[object, object]:
    """What two tallies must agree in to be added."""
    shapes: dict[object, object] = {key: running.product.shape for key, running in tally.sums.items()}
    return shapes | {fact: statistics.shape for fact, statistics in tally.statistics.items()}


def _sha256(path: str, size: int) -> str:
    """Of the first so many bytes."""
    content = hashlib.sha256()
    with open(path, "rb") as file:
        for start in range(0, size, _READ_BYTES):
            content.update(file.read(min(_READ_BYTES, size - start)))
    return content.hexdigest()
