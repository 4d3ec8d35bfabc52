"""Real PostgreSQL servers on loopback, for tests and benchmarks to start, break and throw away."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

PASSWORD = "open-sesame"
SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "dynamic_shared_memory_type": "mmap",
    "shared_buffers": "32MB",
}


def wait_until(holds, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, f"waited in vain until {what}"
        time.sleep(0.1)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def url_of(*ports):
    return f"postgresql://knoll:{PASSWORD}@{','.join(f'127.0.0.1:{port}' for port in ports)}/postgres"


def program(name):
    """Debian keeps the server's programs off the PATH."""
    found = Path("/usr/lib/postgresql").glob(f"*/bin/{name}")
    return max(found, key=lambda path: int(path.parts[-3]), default=name)


def unprivileged(name, *arguments):
    """PostgreSQL refuses to run as root. It also ends with us, however we end."""
    user = ["--reuid=nobody", "--regid=nogroup", "--clear-groups"] if os.geteuid() == 0 else []
    return ["setpriv", *user, "--pdeathsig=QUIT", program(name), *map(str, arguments)]


class Postgres:
    """A new primary, or with `follows` a standby of the one at that port."""

    def __init__(self, port=None, follows=None, **settings):
        self.port = port or free_port()
        self.url = url_of(self.port)
        self.folder = Path(tempfile.mkdtemp(prefix="knoll-postgres-"))
        self.data = self.folder / "data"
        (self.folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:
            shutil.chown(self.folder, "nobody")
        if follows:
            making = ["pg_basebackup", "-d", url_of(follows), "--write-recovery-conf", "--checkpoint=fast"]
        else:
            making = ["initdb", "-U", "knoll", "--pwfile=password", "--auth=scram-sha-256", "--locale=C"]
        command = unprivileged(*making, "--no-sync", "-D", self.data)
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.PIPE)
        options = [f"--{name}={value}" for name, value in {**SETTINGS, **settings}.items()]
        command = unprivileged("postgres", "-D", self.data, "-p", self.port, *options)
        with open(self.folder / "log", "w") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, stderr=log)
        wait_until(self.is_ready, "PostgreSQL started")

    def is_ready(self):
        log = (self.folder / "log").read_text()
        assert self.process.poll() is None, log
        return "ready to accept" in log

    def sql(self, text):
        command = [program("psql"), self.url, "--no-psqlrc", "-qAt", "-v", "ON_ERROR_STOP=1"]
        done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=90)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def dump(self):
        command = [program("pg_dump"), self.url, "--schema=knoll"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def empty(self):
        self.sql("DROP SCHEMA IF EXISTS knoll CASCADE")

    def crash(self):
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.crash()
