"""A small world, and servers and scripts to run on it."""

import os
import signal
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np

RECIPE = """
heightmap: {file: ground.r32, cell_size_m: 8}
plants: none
resolution: 64
surface: {texture_size: 32}
layers:
"""
LAYERS = {
    "meadow": '  - {name: meadow, material: "builtin:grass"}\n',
    "old road": '  - {name: old road, material: "builtin:dirt", where: {slope_deg: {above: 80}}}\n',
    "cliff": '  - {name: cliff, material: "builtin:rock", where: {slope_deg: {above: 40}}}\n',
}


def write_recipe(folder, lift=0, layers=("meadow", "old road")):
    """The ground is 512 m square, and lies at 100 + lift + X / 8."""
    (100 + lift + np.mgrid[0:65, 0:65][1]).astype("<f4").tofile(folder / "ground.r32")
    recipe = folder / "world.yaml"
    recipe.write_text(RECIPE + "".join(LAYERS[name] for name in layers))
    return recipe


def start(*arguments, **options):
    command = [os.environ["KNOLL"], *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, text=True, **{**pipes, **options})


class Server:
    """Leaving the block stops it, and it must stop cleanly unless it was killed."""

    def __init__(self, world, *arguments, **options):
        self.process = start("serve", world, "--port", 0, *arguments, **options)
        self.url = self.process.stdout.readline().strip()
        assert self.url, self.process.stderr.read()
        self.port = urlsplit(self.url).port
        self.links = {}
        while "--url" in arguments and not self.port:
            name, value = self.process.stdout.readline().split()
            self.links[name] = value
            self.port = int(value) if name == "port" else None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        was_killed = self.process.poll() == -signal.SIGKILL
        self.process.send_signal(signal.SIGINT)
        self.log = self.process.communicate(timeout=60)[1]
        assert was_killed or self.process.returncode == 0, self.log

    def kill(self):
        self.process.kill()
        self.process.wait()

    def get(self, path, method="GET", **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        connection.request(
            method, path, headers={name.replace("_", "-"): value for name, value in headers.items()}
        )
        response = connection.getresponse()
        response.body = response.read() if response.status != 101 else b""
        connection.close()
        return response

    def direct(self, link):
        """The link as it reaches this server behind its proxy."""
        return f"http://127.0.0.1:{self.port}/join/{link.rsplit('/', 1)[1]}"

    def edit(self, script, *arguments, url=None, fails=False):
        """The lines printed, or with `fails` the message."""
        editor = start("edit", url or self.url, *arguments)
        out, error = editor.communicate(script, timeout=120)
        assert editor.returncode == int(fails) and "Sanitizer" not in error, error
        return error if fails else out.splitlines()

    def heights(self, *places):
        return [float(line) for line in self.edit("".join(f"height {x} {z}\n" for x, z in places))]
