"""Runs one target for a while, and reports each distinct fault. Exits with 1 if there is any."""

import argparse
import faulthandler
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does, and before numpy loads

from tests.fuzz.campaign import Campaign, replayed
from tests.fuzz.running import HANG_SECONDS
from tests.fuzz.targets import TARGETS

MEMORY_BYTES = 4 << 30


def main():
    parser = argparse.ArgumentParser("python -m tests.fuzz", description=__doc__)
    parser.add_argument("target", help=f"one of {', '.join(TARGETS)}; or the folder of a saved fault, to run it again")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--hang", type=float, default=HANG_SECONDS, help="the CPU seconds that one input may take")
    parser.add_argument("--out", type=Path, default=Path("build", "fuzz"), help="where faults are saved")
    options = parser.parse_args()
    if options.target not in TARGETS and not os.path.isdir(options.target):
        parser.error(f"{options.target} is neither a target nor a folder")
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    faulthandler.enable()  # after a crash, the input is still in the temporary folder
    with tempfile.TemporaryDirectory(prefix="bayes-fuzz-") as folder:
        if options.target not in TARGETS:
            result = replayed(Path(options.target), Path(folder), options.hang)
            print(result.fault.details if result.fault else f"{result.output}no fault: exit status {result.status}")
            return bool(result.fault)
        campaign = Campaign(options.target, options.seed, Path(folder), options.out.resolve(), options.hang)
        end = time.monotonic() + options.seconds
        for news in campaign.run(lambda: time.monotonic() < end):
            print(news, flush=True)
    print(campaign.summary())
    return bool(campaign.faults)


sys.exit(main())
