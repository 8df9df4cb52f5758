"""Runs each job at one size and at ten times that, and prints the ratios of their costs.

A cost is the least of a few runs, less that of starting. About 10 is linear, and caches make it up
to 20; a job that is quadratic shows 50 or more.
"""

import argparse
import contextlib
import os
import re
import resource
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from . import queries, tables, values
from .case import TOTUM, Case, Command, python

MOST_SECONDS = 20
MOST_BYTES = 8 << 30
# Below these, a cost is mostly noise, and a ratio is taken from them instead.
LEAST_SECONDS = 0.001
LEAST_BYTES = 1 << 20


class Cost(NamedTuple):
    seconds: float
    bytes: int


class Failed(Exception):
    pass


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))


def run(command: Command) -> Cost:
    # A child of this process would inherit its peak, so the small `time` stands between.
    timed = ["time", "--quiet", "--format=%M", *command]
    with tempfile.TemporaryFile("w+") as errors:
        child = subprocess.Popen(timed, stdout=subprocess.DEVNULL, stderr=errors, preexec_fn=cap)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        errors.seek(0)
        *messages, kibibytes = errors.read().splitlines()
    if child.returncode:
        faults = [line for line in messages if "rror" in line]
        raise Failed(faults[-1][:100] if faults else f"stopped after {usage.ru_utime:.0f} s")
    return Cost(usage.ru_utime + usage.ru_stime, int(kibibytes) << 10)


def least_of(rounds: int, command: Command) -> Cost:
    costs = [run(command) for _ in range(rounds)]
    return Cost(min(cost.seconds for cost in costs), min(cost.bytes for cost in costs))


def measure(case: Case, size: int, rounds: int, start_ups: dict[str, Cost]) -> Cost:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        command = case.make(size)
        cost, start_up = least_of(rounds, command), start_ups[command[0]]
    return Cost(
        max(cost.seconds - start_up.seconds, LEAST_SECONDS),
        max(cost.bytes - start_up.bytes, LEAST_BYTES),
    )


def cells(case: Case, start_ups: dict[str, Cost]) -> str:
    try:
        small = measure(case, case.size, 3, start_ups)
        large = measure(case, 10 * case.size, 2, start_ups)
    except Failed as failure:
        return f"{failure} | | |"
    return (
        f"{large.seconds * 1000:,.0f} | {large.seconds / small.seconds:.1f} | "
        f"{large.bytes >> 20:,} | {large.bytes / small.bytes:.1f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench growth", description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression for jobs' names")
    parser.add_argument(
        "--keep", type=Path, help="write the first job's larger input here, and print its command"
    )
    arguments = parser.parse_args()
    cases = [*queries.CASES, *tables.CASES, *values.CASES]
    cases = [case for case in cases if re.search(arguments.only, case.name)]
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
        with contextlib.chdir(arguments.keep):
            print(shlex.join(cases[0].make(10 * cases[0].size)))
        return
    idle = [[TOTUM, "query", "SELECT 1"], python()]
    start_ups = {command[0]: least_of(5, command) for command in idle}
    print("| What grows | To | CPU ms | 10x / 1x | Peak MiB | 10x / 1x |")
    print("|---|--:|--:|--:|--:|--:|")
    for case in cases:
        print(f"| {case.name} | {10 * case.size:,} | {cells(case, start_ups)} |", flush=True)


main()
