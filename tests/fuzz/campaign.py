"""Many inputs of one target: what came of them, and the smallest input for each fault."""

import json
import re
import shutil
import time
from collections import Counter

from tests.fuzz.atoms import Dice
from tests.fuzz.running import HANG_SECONDS, Case, run_case
from tests.fuzz.targets import TARGETS


class Campaign:
    def __init__(self, target, seed, folder, out, hang=HANG_SECONDS):
        self._name, self._seed, self._folder, self._out, self._hang = target, seed, folder, out, hang
        self._sizes = {}
        self._began = time.process_time()
        self.statuses = Counter()
        self.faults = Counter()

    def run(self, goes_on):
        """Yields a line for each new fault."""
        target = TARGETS[self._name](Dice(self._seed))
        while goes_on():
            case = target.case()
            result = run_case(case, self._folder, self._hang)
            self.statuses[result.status] += 1
            if fault := result.fault:
                self.faults[fault.place] += 1
                saved = self._save(case, fault)
                if self.faults[fault.place] == 1:
                    yield f"{fault.place}: {fault.details.splitlines()[-1][:150]}\n  {saved}"
            else:
                target.learn(result)

    @property
    def executions(self):
        return self.statuses.total()

    @property
    def accepted(self):
        """The share that was solved and rendered. Status 1 is only a failed expectation."""
        return (self.statuses[0] + self.statuses[1]) / max(1, self.executions)

    def summary(self):
        return "\n".join(
            [
                *(f"{count:6} x {place}" for place, count in self.faults.most_common()),
                f"{self._name}, seed {self._seed}: {self.executions:,} executions "
                f"in {time.process_time() - self._began:.0f} CPU seconds, {self.accepted:.0%} accepted, "
                f"{self.statuses['sampled']} left to MCMC, {len(self.faults)} distinct faults",
            ]
        )

    def _save(self, case, fault):
        folder = self._out / self._name / re.sub(r"[^\w.]+", "-", fault.place)
        size = sum(map(len, [*case.files.values(), *case.arguments]))
        if size < self._sizes.get(fault.place, size + 1):
            self._sizes[fault.place] = size
            shutil.rmtree(folder, ignore_errors=True)
            case.write(folder / "files")
            (folder / "case.json").write_text(json.dumps([case.arguments, case.in_small_blocks]))
            (folder / "fault.txt").write_text(fault.details, "utf-8", "backslashreplace")
        return folder


def replayed(saved, folder, hang=HANG_SECONDS):
    files = {path.name: path.read_bytes() for path in (saved / "files").iterdir()}
    return run_case(Case(files, *json.loads((saved / "case.json").read_text())), folder, hang)
