"""What the benchmarks share: where things are, timing side by side, and the table."""

import os
import statistics
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("KNOLL_BUILD", ROOT / "build"))
KNOLL = BUILD / "knoll"
RUNS = int(os.environ.get("KNOLL_BENCH_RUNS", "3"))


def _folder(variable, holds):
    if not os.environ.get(variable):
        raise SystemExit(f"set {variable} to the folder of {holds}; see docs/performance.md")
    return Path(os.environ[variable])


def data():
    return _folder("KNOLL_TEST_DATA", "real data")


def peer(name):
    return _folder("KNOLL_PEERS", "the peers' programs") / name


def has_graphics_card():
    """Says so in the table if there is none, since a software adapter's times mean nothing."""
    found = Path("/dev/dri").exists() or Path("/dev/nvidiactl").exists()
    if not found:
        print("| Skipped: this machine has no graphics card | | | | | |")
    return found


def seconds(*command, **options):
    """Wall time of one whole process, which must succeed."""
    start = time.perf_counter()
    subprocess.run([str(word) for word in command], check=True, capture_output=True, **options)
    return time.perf_counter() - start


def medians(*contenders, runs=RUNS):
    """Each contender returns its seconds. They take turns, so that drift hits all alike."""
    rounds = [[contender() for contender in contenders] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds)]


def cells(*texts):
    print(f"| {' | '.join(map(str, texts))} |", flush=True)


def table(title, *columns):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def heading(title):
    table(title, "Work", "Knoll", "Peer", "Result", "Target", "Met")


def row(work, ours, theirs, result, target, met):
    cells(work, ours, theirs, result, target, "yes" if met else "NO")


def speed_row(work, our_seconds, their_seconds, target_ratio):
    ratio = their_seconds / our_seconds
    times = f"{our_seconds:.3f} s", f"{their_seconds:.3f} s"
    row(work, *times, f"{ratio:.1f}x", f"{target_ratio}x", ratio >= target_ratio)
