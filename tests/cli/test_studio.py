"""The socket of the rules panel and the lab. tests/web/iterating.test.mjs has the client's side."""

import json
import socket
import struct

import serving
from serving import Server
from test_polyhaven import ID, service  # noqa: F401


class Studio:
    """Just enough of RFC 6455 for whole messages."""

    def __init__(self, server, role=None):
        self.stream = socket.create_connection(("127.0.0.1", server.port), timeout=120).makefile("rwb")
        lines = ["GET /socket HTTP/1.1", "Host: 127.0.0.1", "Connection: Upgrade", "Upgrade: websocket"]
        lines += ["Sec-WebSocket-Version: 13", f"Sec-WebSocket-Key: {'A' * 22}=="]
        lines += ["Sec-WebSocket-Protocol: knoll-studio"]
        lines += [f"Authorization: Bearer {server.links[role].split('/')[-1]}"] if role else []
        self.stream.write("\r\n".join([*lines, "", ""]).encode())
        self.stream.flush()
        assert b" 101 " in self.stream.readline()
        while self.stream.readline().strip():
            pass

    def next(self, **wanted):
        while True:
            kind, size = self.stream.read(2)
            body = self.stream.read(struct.unpack(">H", self.stream.read(2))[0] if size == 126 else size)
            if kind == 0x81 and wanted.items() <= json.loads(body).items():
                return json.loads(body)

    def ask(self, **request):
        body = json.dumps(request).ljust(126).encode()
        self.stream.write(struct.pack(">BBHI", 0x81, 0xFE, len(body), 0) + body)
        self.stream.flush()
        return self.next(type="answer")["problem"]


def test_the_lab_loads_a_set_by_id(service, small_world):  # noqa: F811
    with Server(small_world, env=service.env) as server:
        studio = Studio(server)
        assert "is not an id" in studio.ask(type="polyhaven", id="a b")
        assert "polyhaven:absent" in studio.ask(type="polyhaven", id="absent")
        assert studio.ask(type="polyhaven", id=ID) == ""
        bake = json.loads(server.get(f"/world/lab/{ID}/world.json").body)["bake"]
        assert b"cracked_mud" in server.get(f"/world/lab/{ID}/bakes/{bake}/manifest.bin").body
        assert server.get(f"/world/lab/{ID}/recipe.yaml").status == 404
    assert [folder.name for folder in (small_world / "lab").iterdir()] == [ID]


def test_only_an_admin_downloads_saves_or_hears_of_files(service, tmp_path):  # noqa: F811
    recipe = serving.write_recipe(tmp_path)
    text = recipe.read_text()
    shared = "--url", "https://knoll.test/", "--proxy", "--plants", "none"
    with Server(recipe, *shared, env=service.env) as server:
        admin, editor = Studio(server, "admin"), Studio(server, "edit")
        version = admin.next(state="ready")["rules"]["version"]
        assert "rules" not in editor.next(state="ready")
        assert "admin" in editor.ask(type="save", version=version, numbers=[[0, 10]])
        assert "admin" in editor.ask(type="polyhaven", id=ID)
        assert "runs from 0 to 90" in admin.ask(type="save", version=version, numbers=[[0, 91]])
        assert (recipe.read_text(), service.requests) == (text, [])

        recipe.write_text(text + "colur_map: a.png\n")
        assert "world.yaml" in admin.next(state="failed")["mistake"]
        assert "mistake" not in editor.next(state="failed")


def test_fitted_layers_are_written_out_when_saved(tmp_path):
    recipe = serving.write_recipe(tmp_path)
    text = "heightmap: {file: ground.r32, cell_size_m: 8}\nresolution: 32\nsurface: {texture_size: 16}"
    recipe.write_text(text)
    with Server(recipe, "--plants", "none", "-o", tmp_path / "elsewhere") as server:
        studio = Studio(server)
        before = studio.next(state="ready")
        values = [dial["value"] for dial in before["rules"]["dials"]]
        noise = [dial["key"] for dial in before["rules"]["dials"]].index("noise")
        values[noise] = 0.125
        assert studio.ask(type="save", version=before["rules"]["version"], numbers=[[noise, 0.125]]) == ""
        while (after := studio.next(state="ready"))["bake"] == before["bake"]:
            pass
    assert [dial["value"] for dial in after["rules"]["dials"]] == values
    assert recipe.read_text().startswith(text + "\n") and (tmp_path / "elsewhere/world.json").exists()


def test_a_first_mistake_is_fatal_only_without_a_world(knoll, small_world):
    recipe = small_world.parent / "bad.yaml"
    recipe.write_text("heightmap: gone.tif\nplants: none\n")
    assert "gone.tif" in knoll("serve", recipe, "--port", 0, status=1).stderr
    with Server(recipe, "-o", small_world) as server:
        assert "gone.tif" in Studio(server).next(state="failed")["mistake"]
        assert server.heights((0, 0)) == [100]
