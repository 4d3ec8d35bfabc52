"""Slope and flow as whole processes, beside gdaldem and WhiteboxTools."""

import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import report
import terrains

SIDE = 4096
ATTEMPTS = 20
ACCUMULATIONS = {"d8": ("D8FlowAccumulation", 5), "mfd": ("FD8FlowAccumulation", 4)}


def whitebox(folder, tool, *options):
    """Its fill panics at random, so only a run that succeeds is timed."""
    program = shutil.copy(report.peer("whitebox_tools"), folder)  # it saves its settings beside itself
    for _ in range(ATTEMPTS):
        try:
            return report.seconds(program, f"-r={tool}", "--compress_rasters=false", *options, cwd=folder)
        except subprocess.CalledProcessError as error:
            failure = error
    raise failure


def whitebox_flow(dem, tool):
    filled, flow = dem.with_name("peer_filled.tif"), dem.with_name("peer_flow.tif")
    fill_seconds = whitebox(dem.parent, "FillDepressions", f"--dem={dem}", f"-o={filled}", "--fix_flats")
    flow_seconds = whitebox(dem.parent, tool, f"-i={filled}", f"-o={flow}", "--out_type=catchment area")
    return fill_seconds + flow_seconds


def compare(name, dem):
    masks = partial(report.seconds, report.KNOLL, "masks", dem, "-o", dem.with_name("masks"), "--only")
    slope = dem.with_name("peer_slope.tif")
    gdaldem = partial(report.seconds, report.peer("gdaldem"),
                      "slope", dem, slope, "-alg", "ZevenbergenThorne")
    report.speed_row(f"Slope, {name}", *report.medians(partial(masks, "slope"), gdaldem), 2)
    for routing, (tool, target) in ACCUMULATIONS.items():
        ours = partial(masks, "filled,flow", "--flow", routing)
        times = report.medians(ours, partial(whitebox_flow, dem, tool))
        report.speed_row(f"Fill and {routing.upper()} flow, {name}", *times, target)


def main():
    report.heading(f"Terrain analysis at {SIDE}², beside gdaldem and WhiteboxTools")
    for name, generate in terrains.ALL.items():
        with tempfile.TemporaryDirectory() as folder:
            compare(name, terrains.write(Path(folder) / "dem.tif", generate(SIDE)))


if __name__ == "__main__":
    main()
