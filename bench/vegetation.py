"""A meadow of the real pack at 1080p, in the client and in three.js. It needs a graphics card."""

import json
import subprocess
import tempfile
from pathlib import Path

import report

SIDE = 513
SIZE = 1920, 1080


def measure(script, subject):
    command = ["node", report.ROOT / "bench/meadow" / script, subject, *map(str, SIZE)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def bake_level_world(folder, pack):
    heights = folder / "level.r32"
    heights.write_bytes(bytes(4 * SIDE * SIDE))
    report.seconds(report.KNOLL, "bake", heights, "--cell-size", 4, "--plants", pack, "-o", folder / "world")
    return folder / "world"


def main():
    report.heading("Vegetation")
    if not report.has_graphics_card():
        return
    pack = report.data() / "plants"
    with tempfile.TemporaryDirectory() as folder:
        ours = measure("knoll.mjs", bake_level_world(Path(folder), pack))
    theirs = measure("three.mjs", pack)

    added_ms = ours["full"]["passMs"]["frame"] - ours["bare"]["passMs"]["frame"]
    their_ms = theirs["fullMs"] - theirs["bareMs"]
    work = "200,000 grass clumps and 20,000 trees, with shadows"
    report.row(f"{work}: added to a frame", f"{added_ms:.2f} ms", "", "", "6 ms", added_ms <= 6)
    ratio = their_ms / added_ms
    times = f"{added_ms:.2f} ms", f"{their_ms:.1f} ms"
    report.row("The same beside three.js", *times, f"{ratio:.1f}x", "3x", ratio >= 3)

    few_ms, full_ms = ours["few"]["cpuMs"], ours["full"]["cpuMs"]
    report.row("CPU a frame: 220,000 plants beside 2,200", f"{full_ms:.2f} ms", f"{few_ms:.2f} ms",
               f"{full_ms / few_ms:.2f}x", "no growth", full_ms <= 1.15 * few_ms)
    for band in ours["bands"]:
        error = band["pixels"] / band["fullPixels"] - 1
        report.row("Pixels of {kind} from {nearM} to {farM} m, beside full detail".format(**band),
                   band["pixels"], band["fullPixels"], f"{error:+.1%}", "5%", abs(error) <= 0.05)


if __name__ == "__main__":
    main()
