"""polyhaven:ID against a server on loopback that follows the service's swagger.yml."""

import hashlib
import io
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from PIL import Image
from texture_sets import ARM, COLOUR, DIRECTX, HEIGHT, NORMAL, is_the_set

ID = "cracked_mud_02"
DIFFUSE = "/dl/Diffuse.png"


class Handler(BaseHTTPRequestHandler):
    """Serves `bodies`, but first plays each path's `faults`: a status, an address to go to, or "cut"."""

    def do_GET(self):
        self.server.requests.append((self.path, self.headers["User-Agent"]))
        body = self.server.bodies.get(self.path.removeprefix("/moved"))
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        faults = self.server.faults.get(self.path)
        fault = faults.pop(0) if faults else None
        if isinstance(fault, int) or body is None:
            self.send_error(fault or 404)
        elif fault and fault != "cut":
            self.send_response(302)
            self.send_header("Location", fault)
            self.end_headers()
        else:
            self.send_response(200)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if fault else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def service(pack, tmp_path):
    server = HTTPServer(("127.0.0.1", 0), Handler)
    url = f"http://127.0.0.1:{server.server_port}"
    server.requests, server.faults, server.files = [], {}, {}
    server.info = {"name": "Cracked Mud 02", "type": 1, "dimensions": [1500, 1500]}
    server.bodies = {f"/info/{ID}": server.info, f"/files/{ID}": server.files}
    maps = dict(Diffuse=COLOUR, Displacement=HEIGHT, nor_gl=NORMAL, nor_dx=DIRECTX, arm=ARM)
    for name, pixels in maps.items():
        png = io.BytesIO()
        Image.fromarray(pixels).save(png, "PNG")
        body = server.bodies[f"/dl/{name}.png"] = png.getvalue()
        file = {"url": f"{url}/dl/{name}.png", "md5": hashlib.md5(body).hexdigest(), "size": len(body)}
        server.files[name] = {"1k": {"png": file}}
    server.cache = tmp_path / "knoll" / "polyhaven" / ID
    env = server.env = dict(os.environ, KNOLL_POLYHAVEN_URL=url, XDG_CACHE_HOME=str(tmp_path), no_proxy="*")
    server.pack = lambda id=ID, **options: pack(f"polyhaven:{id}", env=env, **options)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_set_is_downloaded_once_with_its_size_and_credit(service):
    (mud,) = service.pack().values()
    assert is_the_set(mud) and (mud.role, mud.size_m, mud.reference) == ("dirt", 1.5, f"polyhaven:{ID}")
    assert len(service.requests) == 6 and all(agent.startswith("Knoll/") for _, agent in service.requests)

    (cached,) = service.pack().values()
    assert len(service.requests) == 6
    assert (cached.hash, cached.size_m) == (mud.hash, 1.5) and "from Poly Haven" in cached.notes


def test_a_damaged_cache_is_downloaded_again(service):
    service.pack()
    (service.cache / f"{ID}_arm.png").write_bytes(b"half a file")
    assert is_the_set(*service.pack().values())


def test_redirects_a_busy_server_and_one_cut_are_overcome(service):
    service.faults = {f"/info/{ID}": [503], DIFFUSE: ["cut", "/moved" + DIFFUSE]}
    assert is_the_set(*service.pack().values())


@pytest.mark.parametrize(
    "harm, message",
    [
        (lambda service: service.bodies.clear(), "status 404; check the spelling"),
        (lambda service: service.faults.update({f"/files/{ID}": [429]}), "status 429; try again later"),
        (lambda service: service.faults.update({"/dl/arm.png": ["cut"] * 3}), "check the connection"),
        (lambda service: service.faults.update({DIFFUSE: [DIFFUSE] * 9}), "redirects"),
        (lambda service: service.bodies.update({f"/info/{ID}": b"<html>Sign in"}), "not answer in JSON"),
        (lambda service: service.bodies.update({DIFFUSE: service.bodies[DIFFUSE][::-1]}), "its checksum"),
        (lambda service: service.bodies.update({DIFFUSE: service.bodies[DIFFUSE] * 2}), "sends more than"),
        (lambda service: service.info.update(type=0), "is not a texture"),
        (lambda service: service.files.pop("Diffuse"), "has no Diffuse map"),
        (lambda service: service.files["arm"]["1k"]["png"].pop("md5"), "no usable address"),
    ],
)
def test_a_failure_is_named_and_caches_nothing(service, harm, message):
    harm(service)
    error = service.pack(fails=True)
    assert error.startswith(f"polyhaven:{ID}: ") and message in error
    assert not service.cache.exists()


def test_only_web_addresses_are_fetched(service, tmp_path):
    (tmp_path / "local.png").write_bytes(service.bodies[DIFFUSE])
    service.files["Diffuse"]["1k"]["png"]["url"] = (tmp_path / "local.png").as_uri()
    assert "Unsupported protocol" in service.pack(fails=True)


@pytest.mark.parametrize("id", ["", "../up", "two words?"])
def test_an_id_is_plain(service, id):
    assert "is not an id" in service.pack(id, fails=True)
    assert not service.requests
