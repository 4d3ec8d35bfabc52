"""Re-meshing caves under a moving brush, on one core."""

import subprocess

import report

FRAME_MS = 1000 / 60

report.heading("Caves")
for radius_m in (2, 4, 8):
    printed = subprocess.check_output([report.BUILD / "mesh_caves", str(radius_m)], text=True)
    median_s, worst_s, stacks, triangles = (float(word) for word in printed.split())
    report.row(
        f"Re-mesh a dab of radius {radius_m} m ({stacks:.0f} stacks, {triangles:.0f} triangles)",
        f"{median_s * 1000:.1f} ms",
        "none",
        f"{worst_s * 1000:.1f} ms at worst",
        f"a frame, {FRAME_MS:.1f} ms",
        worst_s * 1000 < FRAME_MS,
    )
