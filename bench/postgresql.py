"""A world on PostgreSQL: one node beside SQLite, what an edit costs, and getting over faults."""

import contextlib
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import report
import server

sys.path.append(str(report.ROOT / "tests" / "cli"))
os.environ.update(KNOLL=str(report.KNOLL), KNOLL_BUILD=str(report.BUILD))
import cluster  # noqa: E402
from postgres import Postgres  # noqa: E402


@contextlib.contextmanager
def nodes(folder, store, count=1):
    """The pid and port of each."""
    shutil.rmtree(folder / "world" / "edits", ignore_errors=True)
    with contextlib.ExitStack() as stack:
        started = []
        for _ in range(count):
            command = report.KNOLL, "serve", folder / "world", "--port", 0, "--store", store
            node = stack.enter_context(server.running(*command))
            started.append((node.pid, urlsplit(node.stdout.readline().decode()).port))
        yield started


def edits_a_second(folder, store, *load):
    with nodes(folder, store) as ((_, port),):
        return server.load(port, 50, 0, *load, server.FLAT_OUT_SECONDS)["edits_s"]


def compare_rates(folder, database):
    def on_postgresql(*load):
        database.empty()
        return edits_a_second(folder, database.url, *load)

    for edits_a_frame in (1, 16):
        for kind, work in (("move", "no brush"), ("raise", "8 m brush")):
            load = kind, "spread", edits_a_frame
            ours, theirs = report.medians(
                lambda: on_postgresql(*load), lambda: edits_a_second(folder, "sqlite:", *load)
            )
            rates = f"{ours:,.0f} edits/s", f"{theirs:,.0f} edits/s (SQLite)"
            work = f"One node, 50 clients flat out, {work}, {edits_a_frame} a message"
            report.row(work, *rates, f"{ours / theirs:.2f}", "0.50", ours >= theirs / 2)


def measure_costs(folder, database):
    """For the sizing in docs/deploying.md. The second node has no clients, so it only applies and stores."""
    database.empty()
    with nodes(folder, database.url, 2) as ((serving, port), (following, _)):
        log_start = database.sql("SELECT pg_current_wal_lsn()")
        result = server.load(port, 500, 20, "raise", "spread", 1, server.STEADY_SECONDS)
        serving_us = 1e6 * server.cpu_seconds(serving) / result["edits"]
        following_us = 1e6 * server.cpu_seconds(following) / result["edits"]
        logged = int(database.sql(f"SELECT pg_current_wal_lsn() - '{log_start}'")) / result["edits"]
    work = "500 clients at 20 Hz on one of two nodes"
    report.row(f"{work}: p99", f"{result['p99_ms']:.1f} ms", "", "", "50 ms", result["p99_ms"] < 50)
    costs = f"{serving_us:.1f} µs of CPU there, {following_us:.1f} µs on the other, {logged:.0f} bytes of WAL"
    print(f"| {work}: an edit's cost | {costs} | | | | |", flush=True)


def seconds_to_recover(nodes, crowd, fault):
    """Until each person has had a dozen new edits saved, and other nodes have the leases."""
    busiest = max(range(3), key=lambda index: cluster.metric(nodes.nodes[index], "sessions"))
    start = time.monotonic()
    with getattr(nodes, fault)(busiest):
        crowd.tell("work")
        nodes.await_nodes(but=busiest)
        seconds = time.monotonic() - start
    nodes.await_nodes()
    return seconds


def measure_faults(folder):
    world = folder / "wide"
    report.seconds(report.KNOLL, "bake", cluster.write_wide_recipe(folder), "--no-pages", "-o", world)
    with cluster.Cluster(world) as three, cluster.Crowd(world, 6, *three.nodes) as crowd:
        crowd.tell("work")
        for fault, what in (("kill", "killed"), ("freeze", "frozen"), ("cut_off", "cut off")):
            times = [seconds_to_recover(three, crowd, fault) for _ in range(report.RUNS)]
            work = f"One of three nodes is {what}, until all edit and its regions have new owners"
            result = f"{statistics.median(times):.1f} s, at worst {max(times):.1f} s"
            report.row(work, result, "", "", "5 s", max(times) < 5)


def main():
    report.heading("A world on PostgreSQL")
    # On a real disk, which /tmp may not be, and where PostgreSQL's user can reach.
    tempfile.tempdir = "/var/tmp"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        server.bake(folder)
        with Postgres(shared_buffers="128MB") as database:
            compare_rates(folder, database)
            measure_costs(folder, database)
        measure_faults(folder)


if __name__ == "__main__":
    main()
