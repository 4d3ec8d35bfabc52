"""knoll demo, on a small island."""

import os
import signal
import subprocess
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

SMALL = ["--samples", "129", "--resolution", "128", "--port", "0"]


@contextmanager
def demo(folder, **environment):
    """Yields the URL, and checks that Ctrl-C then ends the command well."""
    command = [os.environ["KNOLL"], "demo", *SMALL]
    environment = {**os.environ, "XDG_DATA_HOME": "", **environment}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0


def fetch(url):
    with build_opener(ProxyHandler({})).open(url, timeout=60) as response:
        return response.read()


def test_it_serves_from_any_folder_and_keeps_the_users_changes(tmp_path):
    home, here = tmp_path / "home", tmp_path / "here"
    here.mkdir()
    with demo(here, HOME=str(home)) as url:
        assert b"<canvas" in fetch(url)
        first_bake = fetch(f"{url.rstrip('/')}/world/world.json")
    assert not list(here.iterdir())

    recipe = home / ".local/share/knoll/demo/island.yaml"
    changed = recipe.read_text().replace("sea_level_m: 0", "sea_level_m: 50")
    recipe.write_text(changed)
    with demo(here, XDG_DATA_HOME=str(home / ".local/share")) as url:
        assert fetch(f"{url.rstrip('/')}/world/world.json") != first_bake
    assert recipe.read_text() == changed


def test_a_folder_that_cannot_be_made_is_named(knoll, tmp_path):
    (tmp_path / "file").touch()
    (line,) = knoll("demo", "-o", tmp_path / "file/demo", *SMALL, status=1).stderr.splitlines()
    assert "file/demo" in line
