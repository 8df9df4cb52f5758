"""Runs the benchmark, and writes report.md and chart.svg beside its data."""

import argparse
import os
import re
import sys
from importlib.metadata import version
from pathlib import Path

from .command import measure_huge_file, measure_small_files
from .data import saved_as, table_file, write_index
from .engines import LOADERS, PEERS, TOTUM_AVX2
from .files import openers
from .limit import measure_limits
from .measure import measure, measure_small_sums
from .report import chart, fastest_peer, lead, markdown
from .workloads import WORKLOADS


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench peers", description=__doc__)
    parser.add_argument(
        "--only",
        default="",
        help="a regular expression for workloads' names, or 'small', 'command' or 'heap'",
    )
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=9, help="the most; slow workloads get 3")
    parser.add_argument("--folder", type=Path, default=Path("build-bench"), help="takes 12 GB")
    parser.add_argument("--command", type=Path, default=Path("build/totum"))
    arguments = parser.parse_args()
    arguments.command = arguments.command.resolve(strict=True)
    has_avx512 = "avx512f" in Path("/proc/cpuinfo").read_text().split()
    engines = [name for name in LOADERS if has_avx512 or name != TOTUM_AVX2]
    arguments.folder.mkdir(parents=True, exist_ok=True)
    results = []
    for workload in WORKLOADS:
        if not re.search(arguments.only, workload.name):
            continue
        path = table_file(workload.table, arguments.folder)
        if workload.reads_file:
            path = saved_as(workload.family, path).resolve()
        names = list(openers(workload)) if workload.reads_file else engines
        index_share = write_index(path) if workload.is_indexed else 0
        result = measure(workload, path, names, arguments.threads, arguments.rounds)
        result.index_share = index_share
        print(f"{result.name}: {lead(result):.2f} times {fastest_peer(result)}", file=sys.stderr)
        results.append(result)
        (arguments.folder / "report.md").write_text(markdown(results))  # should a later one fail
    if re.search(arguments.only, "small"):
        results += measure_small_sums(arguments.rounds)
    if re.search(arguments.only, "command"):
        results += measure_small_files(arguments.command, arguments.rounds)
    if re.search(arguments.only, "heap"):
        results.append(measure_huge_file(arguments.command, arguments.folder, arguments.threads))
    results += measure_limits(
        arguments.only, arguments.command, arguments.folder, arguments.threads
    )
    packages = (*PEERS.values(), "pyarrow", "vortex-data")
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    text = f"{arguments.threads} threads, up to {arguments.rounds} rounds; {versions}.\n\n"
    text += markdown(results)
    (arguments.folder / "report.md").write_text(text)
    (arguments.folder / "chart.svg").write_text(chart(results))
    print(text)


if __name__ == "__main__":
    main()
