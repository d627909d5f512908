"""What a cluster gains: a scheduler and two workers of one thread, on loopback.

The serial share is the processor time of `bayes` itself under --cluster, over the time of the whole job on one core.
"""

import json
import subprocess
import time

JOBS = {
    "ten million rows of CSV, counted": "bayes run cookie.yaml --data ten-million.csv",
    "a Student t on 200 by 200, a million rows of CSV": "bayes run StudentT.yaml --data million-values.csv",
}


def table(programs, folder, measure):
    quiet = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    local = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        "at.json",
    ]
    commands = [["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * 2]
    processes = [subprocess.Popen([programs / "dask", *command, *local], **quiet) for command in commands]
    try:
        time.sleep(5)
        address = json.loads((folder / "at.json").read_text())["address"]
        yield "\n| job | `--jobs 1` | `--jobs 2` | two workers | serial share |\n|---|---|---|---|---|"
        for name, command in JOBS.items():
            options = ("--jobs 1", "--jobs 2", f"--cluster {address}")
            one, two, spread = (min(measure(f"{command} {option}", folder) for _ in range(2)) for option in options)
            yield f"| {name} | {one[0]:.2f} s | {two[0]:.2f} s | {spread[0]:.2f} s | {spread[2] / one[0]:.1%} |"
    finally:
        for process in processes:
            process.kill()
            process.wait()
