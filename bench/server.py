"""knoll serve beside a batched Durable Object on workerd, under the same loads from bench/room_load.c."""

import contextlib
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

import report

FLAT_OUT_SECONDS = float(os.environ.get("KNOLL_BENCH_SECONDS", "4"))
STEADY_SECONDS = 5 * FLAT_OUT_SECONDS  # long enough for both to store their chunks
RECIPE = """
heightmap: {file: ground.r32, cell_size_m: 30}
resolution: 64
plants: none
surface: {texture_size: 32}
layers: [{name: grass}]
"""


def bake(folder):
    z, x = np.mgrid[0:361, 0:361]
    (500 + 80 * np.sin(x / 9) * np.cos(z / 7)).astype("<f4").tofile(folder / "ground.r32")
    (folder / "world.yaml").write_text(RECIPE)
    report.seconds(report.KNOLL, "bake", folder / "world.yaml", "--no-pages", "-o", folder / "world")


@contextlib.contextmanager
def running(*command):
    with subprocess.Popen(
        [str(word) for word in command], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        try:
            yield server
        finally:
            server.kill()


@contextlib.contextmanager
def knoll(folder):
    shutil.rmtree(folder / "world" / "edits", ignore_errors=True)
    with running(report.KNOLL, "serve", folder / "world", "--port", 0) as server:
        yield server.pid, urlsplit(server.stdout.readline().decode()).port


@contextlib.contextmanager
def durable_object(folder):
    program = next((report.ROOT / "node_modules" / "@cloudflare").glob("workerd-*/bin/workerd"))
    config = report.ROOT / "bench" / "durable_object" / "config.capnp"
    with tempfile.TemporaryDirectory(dir=folder) as disk:
        with running(program, "serve", config, f"--directory-path=disk={disk}", "--control-fd=1") as server:
            yield server.pid, json.loads(server.stdout.readline())["port"]


def load(port, *arguments):
    command = [str(word) for word in (report.BUILD / "room_load", port, *arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def cpu_seconds(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(folder, *arguments):
    """What each server did, with the CPU and the peak memory of its whole life."""
    results = []
    for start in (knoll, durable_object):
        with start(folder) as (pid, port):
            result = load(port, *arguments)
            cpu_s = cpu_seconds(pid)
            peak_kib = Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]
        results.append(
            {
                **result,
                "cpu_s": cpu_s,
                "edit_us": 1e6 * cpu_s / result["edits"],
                "peak_mib": int(peak_kib) / 1024,
            }
        )
    return results


def rate_row(work, ours, theirs, target):
    ratio = ours["edits_s"] / theirs["edits_s"]
    rates = (
        f"{side['edits_s']:,.0f} edits/s, {side['edit_us']:.2f} µs of CPU each" for side in (ours, theirs)
    )
    report.row(work, *rates, f"{ratio:.1f}x", f"{target}x", ratio >= target)


def share_row(work, ours, theirs, unit, target):
    report.row(
        work,
        f"{ours:.1f} {unit}",
        f"{theirs:.1f} {unit}",
        f"{ours / theirs:.2f}",
        f"{target:.2f}",
        ours / theirs <= target,
    )


def compare(folder, place):
    for edits_a_frame in (1, 16):
        for kind, work, target in (("move", "no brush", 3), ("raise", "8 m brush", 2)):
            sides = measure(folder, 50, 0, kind, place, edits_a_frame, FLAT_OUT_SECONDS)
            rate_row(f"50 clients flat out, {place}, {work}, {edits_a_frame} a message", *sides, target)

    ours, theirs = measure(folder, 500, 20, "raise", place, 1, STEADY_SECONDS)
    work = f"500 clients at 20 Hz, {place}"
    share_row(f"{work}: CPU", ours["cpu_s"], theirs["cpu_s"], "s", 1 / 2)
    share_row(f"{work}: memory", ours["peak_mib"], theirs["peak_mib"], "MiB", 1 / 3)
    latencies = (f"{side['p99_ms']:.1f} ms at {side['edits_s']:,.0f} edits/s" for side in (ours, theirs))
    report.row(f"{work}: p99", *latencies, "", "50 ms", ours["p99_ms"] < 50)


def join_seconds(folder, edits):
    chance = random.Random(1)
    script = "".join(
        f"raise {chance.uniform(900, 1100):.2f} {chance.uniform(900, 1100):.2f} 8 0.01\n"
        for _ in range(edits)
    )
    with knoll(folder) as (_, port):
        report.seconds(report.KNOLL, "edit", f"http://127.0.0.1:{port}/", input=script.encode())
        return statistics.median(load(port, "join")["seconds"] for _ in range(21))


def main():
    report.heading("The world server, beside a batched Durable Object")
    with tempfile.TemporaryDirectory(dir=report.BUILD) as name:  # on a real disk, which /tmp may not be
        folder = Path(name)
        bake(folder)
        for place in ("spread", "hill"):
            compare(folder, place)
        few, many = join_seconds(folder, 1000), join_seconds(folder, 1_000_000)
        report.row(
            "Joining after a million edits, and after a thousand",
            f"{many * 1000:.2f} ms",
            f"{few * 1000:.2f} ms (Knoll)",
            f"{many / few:.2f}",
            "as quick",
            many < 1.5 * few,
        )


if __name__ == "__main__":
    main()
