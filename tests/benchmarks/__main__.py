"""Prints each benchmark beside its peer: python3 run.py bench [NAME …]"""

import json
import os
import subprocess
import sys

from tests.benchmarks import tables
from tests.benchmarks.cases import CASES


def measured(name, side):
    """Each side has a process of its own, so that its peak memory is its own."""
    environment = {**os.environ}
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(environment):
        environment["QT_QPA_PLATFORM"] = "offscreen"
    command = [sys.executable, "-m", "tests.benchmarks.cases", name, side]
    run = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(run.stdout.splitlines()[-1])


def seconds(value):
    return f"{value * 1000:,.0f} ms" if value < 2 else f"{value:,.1f} s"


def line(name):
    case = CASES[name]
    if case.skipped:
        return f"| {case.title} {'| ' * 6}{case.skipped} |"
    ours = measured(name, "ours")
    peer = measured(name, "peer") if case.peer else None
    cells = [seconds(ours["seconds"]), seconds(peer["seconds"]) if peer else ""]
    ratio = peer["seconds"] / ours["seconds"] if peer else None
    if ratio and case.at_most:
        cells += [f"{1 / ratio:.2f}× its time", f"≤ {case.at_most:g}×"]
        cells[-1] += " MISSED" * (1 / ratio > case.at_most)
    elif ratio:
        cells += [f"{ratio:.1f}× faster", f"≥ {case.at_least:g}×"]
        cells[-1] += " MISSED" * (ratio < case.at_least)
    else:
        cells += ["", ""]
    memory = " / ".join(f"{side['megabytes']:,.0f}" for side in (ours, peer) if side)
    remark = ours["remark"] + (f", the peer's {peer['remark']}" if peer and peer["remark"] else "")
    return f"| {' | '.join([case.title, *cells, memory, remark])} |"


if __name__ == "__main__":
    names = sys.argv[1:] or [*CASES, "learn"]
    known = [*CASES, "learn", *(f"learn-{table}" for table in tables.TABLES)]
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"There is no benchmark {unknown[0]}. The choices are {', '.join(known)}.")
    if cases := [name for name in names if name in CASES]:
        print("| Work | kernelviz | Peer | Ratio | Target | Peak MB, ours / peer | Remark |")
        print("|---" * 7 + "|")
        for name in cases:
            print(line(name), flush=True)
        print()
    if chosen := [table for table in tables.TABLES if {"learn", f"learn-{table}"} & set(names)]:
        for text in tables.lines(chosen):
            print(text, flush=True)
