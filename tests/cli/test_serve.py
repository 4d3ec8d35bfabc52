"""What knoll serve gives over HTTP, and to whom."""

import gzip
import json
import subprocess

import pytest

from serving import Server, start

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec_WebSocket_Version": "13",
    "Sec_WebSocket_Key": "dGhlIHNhbXBsZSBub25jZQ==",
    "Sec_WebSocket_Protocol": "knoll",
}
PROXIED = ("--proxy", "--url", "https://knoll.example/alps")


def bake_path(world):
    return f"bakes/{json.loads((world / 'world.json').read_text())['bake']}"


def test_files_have_their_types_and_caching(small_world):
    with Server(small_world) as server:
        page = server.get("/")
        assert page.getheader("content-type").startswith("text/html") and b"<canvas" in page.body
        module = server.get("/knoll.wasm", Accept_Encoding="gzip")
        assert module.getheader("content-type") == "application/wasm"
        assert gzip.decompress(module.body) == server.get("/knoll.wasm").body

        name = f"{bake_path(small_world)}/large.bin"
        (small_world / name).write_bytes(bytes(range(256)) * 4099)
        baked = server.get(f"/world/{name}")
        assert baked.body == (small_world / name).read_bytes() and "immutable" in baked.getheader(
            "cache-control"
        )

        pointer = server.get("/world/world.json")
        assert pointer.getheader("cache-control") == "no-cache"
        assert server.get("/world/world.json", If_None_Match=pointer.getheader("etag")).status == 304
        assert server.get("/", method="POST").status == 405
        assert server.get("/health").body == b"ok\n"
        server.edit("raise 9 9 9 9\n")
        assert b"\nknoll_edits_total 1\n" in server.get("/metrics").body


def test_only_the_public_part_of_the_folder_is_served(small_world):
    (small_world / "notes.txt").write_text("mine")
    bake = bake_path(small_world)
    (small_world / bake / "link.bin").symlink_to(small_world / "notes.txt")
    with Server(small_world) as server:
        for name in (
            "edits/edits.db",
            "notes.txt",
            f"{bake}/link.bin",
            f"{bake}/../../edits/edits.db",
            "bakes/%2e%2e/edits/edits.db",
            "bakes/..%2fedits%2fedits.db",
            bake,
            "",
        ):
            assert server.get(f"/world/{name}").status in (403, 404), name
    assert (small_world / "edits").stat().st_mode & 0o077 == 0


def test_other_hosts_origins_and_undeclared_proxies_are_refused(small_world):
    with Server(small_world) as server:
        assert server.url.startswith("http://127.0.0.1:")
        own = {"Host": "localhost:9", "Origin": "http://localhost:9"}
        assert server.get("/", **own).status == 200
        assert server.get("/socket", **UPGRADE, **own).status == 101
        for headers in (
            {"Host": "other.example"},
            {"Origin": "http://other.example"},
            {"Origin": "null"},
            {"Origin": "http://127.0.0.1:1"},
            {"X_Forwarded_For": "192.0.2.1"},
            {"Forwarded": "for=a"},
        ):
            assert server.get("/world/world.json", **headers).status == 403, headers
            assert server.get("/socket", **UPGRADE, **headers).status == 403, headers


def test_what_cannot_be_served_is_explained(knoll, small_world, tmp_path):
    assert "is not a world" in knoll("serve", tmp_path, status=1).stderr
    assert "needs TLS" in knoll("serve", small_world, "--listen", "127.0.0.2", status=2).stderr
    assert "give --url" in knoll("serve", small_world, "--proxy", status=2).stderr
    assert "https://" in knoll("serve", small_world, "--proxy", "--url", "http://a", status=2).stderr
    with Server(small_world, "--store", "sqlite:") as server:
        assert "already being served" in knoll("serve", small_world, "--port", 0, status=1).stderr
        (tmp_path / "twin").mkdir()
        for name in ("world.json", "bakes"):
            (tmp_path / "twin" / name).symlink_to(small_world / name)
        assert "another --port" in knoll("serve", tmp_path / "twin", "--port", server.port, status=1).stderr
    (small_world / "edits" / "edits.db").write_text("not a database" * 100)
    assert "backup" in knoll("serve", small_world, status=1).stderr


def test_a_link_becomes_a_cookie_and_nothing_is_served_without_one(small_world):
    with Server(small_world, *PROXIED) as server:
        assert server.url == "https://knoll.example/alps/"
        for path in ("/", "/world/world.json", "/metrics", "/join/1-" + "0" * 32):
            assert server.get(path).status == 403
        assert server.get("/socket", **UPGRADE).status == 403

        joined = server.get(
            server.links["view"].removeprefix("https://knoll.example/alps"), Host="knoll.example"
        )
        cookie, *attributes = joined.getheader("set-cookie").split("; ")
        assert (joined.status, joined.getheader("location")) == (303, "../")
        assert {"Secure", "HttpOnly", "Path=/alps/"} <= set(attributes)
        browser = {"Host": "knoll.example", "Origin": "https://knoll.example", "Cookie": f"a=b; {cookie}"}
        assert server.get("/world/world.json", **browser).status == 200
        assert server.get("/socket", **UPGRADE, **browser).status == 101
        assert (
            server.get("/socket", **UPGRADE, **{**browser, "Origin": "https://other.example"}).status == 403
        )


def test_roles_and_revoking_one_person(stored_world):
    with Server(stored_world, *PROXIED) as server:
        links = server.links
        view, edit, admin = (server.direct(links[role]) for role in ("view", "edit", "admin"))
        assert server.edit("height 0 0\n", url=view) == ["100.000"]
        assert "for viewing" in server.edit("raise 9 9 9 9\n", url=view, fails=True)
        assert "needs an admin link" in server.edit("links\n", url=edit, fails=True)
        server.edit("place 1 pine 9 ground 9\nlock 1\n", url=edit)
        assert "locked" in server.edit("unlock 1\n", url=edit, fails=True)
        server.edit("unlock 1\n", url=admin)

        number, _, invitation, _ = server.edit("invite Ann edit\n", url=admin)[0].split()
        ann = start("edit", server.direct(invitation))
        print("raise 9 9 9 9", file=ann.stdin, flush=True)
        assert ann.stdout.readline() == "ok 1\n"
        server.edit(f"revoke {number}\n", url=admin)
        out, error = ann.communicate("raise 9 9 9 9\n")
        assert (ann.returncode, out) == (1, "") and "revoked" in error
    with Server(stored_world, *PROXIED) as server:
        assert {**server.links, "port": 0} == {**links, "port": 0}
        error = server.edit("", url=server.direct(invitation), fails=True)
        assert "the server refused" in error and invitation[-20:] not in error


@pytest.fixture
def certificate(tmp_path):
    files = tmp_path / "certificate.pem", tmp_path / "key.pem"
    subprocess.run(
        [
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
            "-nodes",
            "-subj",
            "/CN=localhost",
            "-addext",
            "subjectAltName=IP:127.0.0.1",
            "-out",
            files[0],
            "-keyout",
            files[1],
        ],
        check=True,
        capture_output=True,
    )
    return files


def test_tls(knoll, small_world, certificate):
    public = "--url", "https://knoll.example", "--certificate", certificate[0]
    assert (
        "not a PEM"
        in knoll("serve", small_world, *public, "--port", 0, "--key", certificate[0], status=1).stderr
    )
    with Server(small_world, *public, "--key", certificate[1]) as server:
        plain = server.direct(server.links["edit"])
        secure = plain.replace("http:", "https:")
        script = "raise 0 0 9 0.001\n" * 5000 + "height 0 0\n"
        assert server.edit(script, "--authority", certificate[0], url=secure)[-1] == "105.000"
        assert "cannot connect" in server.edit("", url=secure, fails=True)
        assert "cannot connect" in server.edit("", url=plain, fails=True)
