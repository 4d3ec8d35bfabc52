"""A brush in the shipped client, on the Sierra. It needs a graphics card."""

import subprocess
import tempfile

import report

if __name__ == "__main__":
    report.heading("The editor")
    with tempfile.TemporaryDirectory() as folder:
        world = f"{folder}/world"
        report.seconds(report.KNOLL, "bake", report.data() / "dem/sierra_nevada_30m.tif", "-o", world)
        subprocess.run(["node", "bench/editor.mjs", world, "9000", "14000"], cwd=report.ROOT, check=True)
