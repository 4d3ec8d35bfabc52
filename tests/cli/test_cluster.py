"""Several nodes on one PostgreSQL, under faults. KNOLL_FAULT_ROUNDS asks for a longer run."""

import os
import random
import shutil

import pytest

import history
from cluster import Cluster, Crowd, metric, write_wide_recipe
from postgres import PASSWORD, wait_until
from serving import Server, start

ROUNDS = int(os.environ.get("KNOLL_FAULT_ROUNDS", "1"))
PEOPLE = 6
PROXIED = ("--proxy", "--url", "https://knoll.example")


@pytest.fixture(scope="module")
def baked_wide_world(knoll, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wide")
    knoll("bake", write_wide_recipe(folder), "--no-pages", "-o", folder / "world")
    return folder / "world"


@pytest.fixture
def wide_world(baked_wide_world, tmp_path):
    return shutil.copytree(baked_wide_world, tmp_path / "world")


def tamperings(lines):
    """Histories that are each wrong in one way."""
    deeds = [i for i, line in enumerate(lines) if line.startswith("deed")]
    first, middle, last = deeds[0], deeds[len(deeds) // 2], deeds[-1]
    yield lines[:middle] + lines[middle + 1:]
    yield lines[:middle] + lines[middle - 1:]
    yield lines[:first] + sorted(lines[first:last + 1], key=lambda line: line.split()[1]) + lines[last + 1:]
    yield lines + ["view 0 another"]


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_faults_under_load_lose_and_double_nothing(wide_world, seed):
    chance = random.Random(seed)
    with Cluster(wide_world) as cluster, Crowd(wide_world, PEOPLE, *cluster.nodes, seed=seed) as crowd:
        # The regions round the crowd's corner have the first four leases.
        assert cluster.primary.sql("SELECT count(DISTINCT owner) FROM knoll.leases WHERE number < 4") == "3"
        crowd.tell("work")
        for fault in chance.sample(Cluster.FAULTS, len(Cluster.FAULTS)):
            busy = [index for index, node in enumerate(cluster.nodes) if metric(node, "sessions")]
            with fault(cluster, chance.choice(busy or [0])):
                crowd.tell("work")
            cluster.await_nodes()
            crowd.tell("work")
        crowd.tell(f"company {PEOPLE - 1}")
        record = crowd.finish()
        faults = history.check(record)
        assert not faults, "\n".join(faults)
        assert all(history.check("\n".join(wrong)) for wrong in tamperings(record.splitlines()))

        places = [(1024 + x, 1024 + z) for x in (-5, 5) for z in (-5, 5)]
        cluster.await_nodes()
        assert len({tuple(node.heights(*places)) for node in cluster.nodes}) == 1
        assert int(cluster.primary.sql("SELECT floor FROM knoll.world")) > 0, "the regions were never stored"
    assert not any(PASSWORD in node.log for node in cluster.nodes)


def test_nodes_act_as_one_server(wide_world, database, tmp_path):
    me = "--identity", tmp_path / "me"
    with Server(wide_world, "--store", database.url) as one, Server(wide_world) as two:
        (ground,) = one.heights((1024, 1024))
        vandal = one.edit("checkpoint good\nwhoami\nflatten 1024 1024 9 5\nplace 1 pine 1020 0 9\n", *me)[1]
        assert two.edit("height 1024 1024\nmove 1 1030 0 9\nlock 1\n") == ["5.000", "ok 2", "ok 3"]
        assert "locked" in one.edit("remove 1\n", fails=True)
        two.edit("unlock 1\nraise 1024 1024 9 1\n")
        two.edit("undo\nundo\n", *me)
        assert one.edit("props\n") == [] and one.heights((1024, 1024)) == pytest.approx([ground + 1])
        one.edit("redo\n", *me)
        assert two.heights((1024, 1024)) == [6]
        two.edit(f"revert {vandal.split()[0]} 1h\n")
        assert one.heights((1024, 1024)) == pytest.approx([ground + 1])
        one.edit("restore good\n")
        assert two.heights((1024, 1024)) == [ground]

        # One identity has one connection, or an edit of the one would be acknowledged to the other.
        older = start("edit", one.url, *me)
        print("height 0 0", file=older.stdin, flush=True)
        older.stdout.readline()
        two.edit("flatten 0 0 9 7\n", *me)
        assert older.communicate("flatten 0 0 9 8\n")[0] == "" and one.heights((0, 0)) == [7]


def test_links_hold_on_every_node(wide_world, database):
    with Server(wide_world, "--store", database.url, *PROXIED) as one, Server(wide_world, *PROXIED) as two:
        assert one.links["admin"] == two.links["admin"]
        bearer = "Bearer " + one.links["view"].rsplit("/", 1)[1]
        assert two.get("/metrics", Host="node-two:8080", Authorization=bearer).status == 200
        assert two.get("/metrics", Host="node-two:8080").status == 403
        admin = one.direct(one.links["admin"])
        number, _, invitation, _ = one.edit("invite Ann edit\n", url=admin)[0].split()
        ann = start("edit", two.direct(invitation))
        print("raise 9 9 9 9", file=ann.stdin, flush=True)
        assert ann.stdout.readline() == "ok 1\n"
        one.edit(f"revoke {number}\n", url=admin)
        assert "revoked" in ann.communicate("height 0 0\n")[1]


def test_avatars_reach_a_new_node_and_go_with_a_dead_one(wide_world, database):
    with Server(wide_world, "--store", database.url) as one, Crowd(wide_world, 2, one) as first:
        first.tell("company 1")
        with Server(wide_world) as two, Crowd(wide_world, 1, two) as second:
            second.tell("company 2")
            first.tell("company 2")
            with Crowd(wide_world, 1, two):
                first.tell("company 3")
            first.tell("company 2")
            two.kill()
            first.tell("company 1")


def test_a_write_under_an_old_epoch_is_refused(wide_world, database):
    def store(epoch):
        record = "'{0}', '{1}', '{1}', '{9999}', '{x}'"
        return database.sql(f"BEGIN; SELECT knoll.store('{{1}}', '{{{epoch}}}', 0, {record}); ROLLBACK")

    lease = "SELECT epoch FROM knoll.leases WHERE number = 1"
    with Server(wide_world, "--store", database.url) as one:
        wait_until(lambda: metric(one, "leases") == 64, "one node had every lease")
        old = database.sql(lease)
        assert store(old) == "1"
        with Server(wide_world) as two:
            wait_until(lambda: metric(two, "leases") == 32, "the new node had half")
            assert (store(old), store(database.sql(lease))) == ("0", "1")

        node = database.sql("DELETE FROM knoll.nodes RETURNING epoch")
        with pytest.raises(AssertionError, match="leases have ended"):
            database.sql(f"SELECT knoll.append({node}, 0, '')")
        wait_until(lambda: metric(one, "store_failures_total") and metric(one, "leases"), "it joined again")
        one.edit("raise 0 0 9 1\n")
