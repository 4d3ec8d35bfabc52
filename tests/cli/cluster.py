"""Three nodes on a PostgreSQL with a synchronous standby, people who edit there, and faults to give them."""

import contextlib
import os
import select
import signal
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

import numpy as np

import postgres
from postgres import Postgres, wait_until
from serving import Server, write_recipe


def write_wide_recipe(folder):
    """A world of four regions, whose corner is at 1024, 1024."""
    recipe = write_recipe(folder)
    recipe.write_text(recipe.read_text().replace("cell_size_m: 8", "cell_size_m: 30"))
    np.random.default_rng(1).uniform(90, 110, (65, 65)).astype("<f4").tofile(folder / "ground.r32")
    return recipe


def metric(server, name):
    lines = server.get("/metrics").body.decode().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"knoll_{name} "))


class Cable:
    """Carries connections to a port, until it is cut or told to lose a reply."""

    def __init__(self, port):
        self.target = port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.is_whole = threading.Event()
        self.is_whole.set()
        # After the next append of edits, how many of the database's replies get through.
        self.replies_before_loss = None
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self.carry, args=self.listener.accept()[:1], daemon=True).start()

    def carry(self, node):
        append, countdown = None, None
        with contextlib.suppress(OSError), node, socket.socket() as database:
            database.connect(("127.0.0.1", self.target))
            for end in (node, database):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source = select.select([node, database], [], [])[0][0]
                data = source.recv(1 << 16)
                self.is_whole.wait()
                if not data:
                    return
                # PostgreSQL's Parse message names the statement. Its Bind has the flags as the second int8.
                if source is node and data[:1] == b"P" and b"knoll.append" in data:
                    append = data[5:7]
                elif source is node and data[:1] == b"B" and data[6:8] == append and data[41] & 1:
                    countdown = self.replies_before_loss
                elif source is database and countdown == 0:
                    self.replies_before_loss = None
                    return
                elif source is database and countdown:
                    countdown -= 1
                (database if source is node else node).sendall(data)

    def close(self):
        self.is_whole.set()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


class Crowd(contextlib.AbstractContextManager):
    """See tests/cluster/crowd.c."""

    def __init__(self, world, people, *nodes, seed=1):
        program = Path(os.environ["KNOLL_BUILD"]) / "crowd"
        self.history = tempfile.NamedTemporaryFile("r")
        command = [program, world, self.history.name, str(seed), str(people), *(node.url for node in nodes)]
        environment = {**os.environ, "PGPASSWORD": postgres.PASSWORD}
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        )

    def tell(self, line):
        """The seconds that it took."""
        print(line, file=self.process.stdin, flush=True)
        assert select.select([self.process.stdout], [], [], 90)[0], f"the crowd never finished '{line}'"
        return float(self.process.stdout.readline())

    def finish(self):
        """The history."""
        self.tell("finish")
        return self.history.read()

    def __exit__(self, *_):
        self.history.close()
        self.process.kill()
        self.process.communicate()


class Cluster(contextlib.ExitStack):
    """Each node has cables of its own to the two databases, and the standby has one to the primary."""

    SYNCHRONOUS = {"synchronous_standby_names": "walreceiver"}

    def __init__(self, world):
        super().__init__()
        self.world = world

    def __enter__(self):
        with contextlib.ExitStack() as on_failure:
            on_failure.push(self)
            self.primary = self.enter_context(Postgres(**self.SYNCHRONOUS))
            self.add_standby(postgres.free_port())
            ports = self.primary.port, self.standby.port
            self.cables = [[self.lay_cable(port) for port in ports] for _ in range(3)]
            self.nodes = [self.start(index) for index in range(3)]
            self.await_nodes()
            on_failure.pop_all()
        return self

    def lay_cable(self, port):
        return self.enter_context(contextlib.closing(Cable(port)))

    def add_standby(self, port):
        self.replication = self.lay_cable(self.primary.port)
        self.standby = self.enter_context(Postgres(port, follows=self.replication.port, **self.SYNCHRONOUS))

    def start(self, index, port=0):
        url = postgres.url_of(*(cable.port for cable in self.cables[index]))
        node = self.enter_context(Server(self.world, "--store", url, "--port", port))
        self.callback(node.process.send_signal, signal.SIGCONT)
        return node

    def await_nodes(self, but=None):
        well = [node for index, node in enumerate(self.nodes) if index != but]

        def share_the_leases():
            shares = [metric(node, "leases") for node in well]
            return sum(shares) == 64 and all(shares)

        wait_until(share_the_leases, f"{len(well)} nodes had the leases")

    def restart(self, index):
        self.nodes[index] = self.start(index, self.nodes[index].port)

    # Each fault lasts for the block.

    @contextlib.contextmanager
    def kill(self, index):
        self.nodes[index].kill()
        yield
        self.await_nodes(but=index)
        self.restart(index)

    @contextlib.contextmanager
    def drain(self, index):
        self.nodes[index].process.terminate()
        yield
        assert self.nodes[index].process.wait() == 0
        self.await_nodes(but=index)
        self.restart(index)

    @contextlib.contextmanager
    def freeze(self, index):
        self.nodes[index].process.send_signal(signal.SIGSTOP)
        yield
        self.await_nodes(but=index)
        self.nodes[index].process.send_signal(signal.SIGCONT)

    @contextlib.contextmanager
    def cut_off(self, index):
        for cable in self.cables[index]:
            cable.is_whole.clear()
        yield
        self.await_nodes(but=index)
        for cable in self.cables[index]:
            cable.is_whole.set()

    @contextlib.contextmanager
    def lose_replies(self, _):
        """To the append, and then to the commit that makes it durable, on whichever node has edits first."""
        cables = [cable for pair in self.cables for cable in pair]
        for replies in (0, 1):
            for cable in cables:
                cable.replies_before_loss = replies
            wait_until(lambda: any(cable.replies_before_loss is None for cable in cables), "a reply was lost")
        for cable in cables:
            cable.replies_before_loss = None
        yield

    @contextlib.contextmanager
    def fail_over(self, _):
        """The primary's last commits never reach the standby, and are even told to stop waiting for it."""
        self.replication.is_whole.clear()
        cancel = "SELECT count(pg_cancel_backend(pid)) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
        for _ in range(3):
            wait_until(lambda: self.primary.sql(cancel) != "0", "a commit waited for the standby")
        old, self.primary = self.primary, self.standby
        old.crash()
        assert self.primary.sql("SELECT pg_promote()") == "t"
        self.replication.is_whole.set()
        self.add_standby(old.port)
        yield

    FAULTS = kill, drain, freeze, cut_off, lose_replies, fail_over
