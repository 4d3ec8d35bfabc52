-- A world in PostgreSQL; see cluster.h. Each of a node's writes is one call, so it holds no lock between two.
CREATE SCHEMA knoll;

-- One row. Its lock puts turns in order, and guards who the nodes are.
CREATE TABLE knoll.world (
    format int8 NOT NULL,
    id int8 NOT NULL,
    state text NOT NULL CHECK (state IN ('arriving', 'here', 'gone')),
    epoch int8 NOT NULL DEFAULT 0, -- counts the changes of nodes and of leases
    floor int8 NOT NULL DEFAULT 0  -- the world can no longer be read as it was before this turn
);

CREATE TABLE knoll.nodes (
    epoch int8 PRIMARY KEY, -- in which it joined
    version bytea NOT NULL,
    pid int NOT NULL,
    backend_start timestamptz NOT NULL,
    base int8 NOT NULL, -- the turn as of which it reads records
    expires timestamptz NOT NULL
);

CREATE TABLE knoll.leases (
    number int8 PRIMARY KEY,
    owner int8 NOT NULL DEFAULT 0,
    epoch int8 NOT NULL DEFAULT 0, -- in which the owner got it
    stored int8 NOT NULL DEFAULT 0 -- its regions have their records up to this turn
);

CREATE TABLE knoll.journal (turn int8 PRIMARY KEY, node int8 NOT NULL, flags int8 NOT NULL, orders bytea);

CREATE TABLE knoll.records (
    region int8,
    key int8,
    version int8,
    turn int8,
    contents bytea,
    PRIMARY KEY (region, key, version, turn)
);

-- Both are packed already.
ALTER TABLE knoll.journal ALTER orders SET STORAGE EXTERNAL;
ALTER TABLE knoll.records ALTER contents SET STORAGE EXTERNAL;

CREATE FUNCTION knoll.lease_end() RETURNS timestamptz LANGUAGE sql
RETURN clock_timestamp() + interval '3 seconds';

CREATE FUNCTION knoll.base() RETURNS int8 STABLE LANGUAGE sql
RETURN (SELECT min(stored) FROM knoll.leases);

CREATE FUNCTION knoll.last_turn() RETURNS int8 STABLE LANGUAGE sql
RETURN greatest((SELECT max(turn) FROM knoll.journal), (SELECT floor FROM knoll.world));

CREATE FUNCTION knoll.require_lease(holds bool) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT holds THEN
        RAISE 'this node''s leases have ended';
    END IF;
END $$;

CREATE FUNCTION knoll.readable(turn int8) RETURNS int8 STABLE LANGUAGE plpgsql AS $$
BEGIN
    PERFORM knoll.require_lease(turn >= floor) FROM knoll.world;
    RETURN turn;
END $$;

CREATE FUNCTION knoll.require_world(wanted int8) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM knoll.world WHERE state = 'gone') THEN
        RAISE 'its world was moved out; use the folder that it went to, and if that is this one, delete '
              'edits/postgresql.json';
    ELSIF NOT EXISTS (SELECT FROM knoll.world WHERE id = wanted OR (wanted = 0 AND state = 'here')) THEN
        RAISE 'holds another world than this folder''s; check the URL';
    END IF;
END $$;

-- Takes the world's lock, and drops the nodes whose lease has run out or whose connection has gone.
CREATE FUNCTION knoll.lock_world() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- One that froze in the middle of a call may hold the lock.
    PERFORM pg_terminate_backend(pid) FROM knoll.nodes JOIN pg_stat_activity USING (pid, backend_start)
    WHERE expires < clock_timestamp() AND pid <> pg_backend_pid();
    PERFORM FROM knoll.world FOR UPDATE;
    PERFORM pg_stat_clear_snapshot();
    DELETE FROM knoll.nodes WHERE epoch IN (
        SELECT epoch FROM knoll.nodes node
        WHERE pid <> pg_backend_pid() AND (expires < clock_timestamp() OR NOT EXISTS (
            SELECT FROM pg_stat_activity
            WHERE pid = node.pid AND coalesce(backend_start = node.backend_start, true)))
        FOR UPDATE SKIP LOCKED);
END $$;

CREATE FUNCTION knoll.enter(wanted int8) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM knoll.lock_world();
    PERFORM knoll.require_world(wanted);
    UPDATE knoll.world SET state = 'here' WHERE state = 'arriving';
END $$;

-- The calls that take the world's lock do not wait for the disk or the standby, which would hold up every
-- node. Nothing that they write is acted on before `follow` or `renew` has waited for both.
CREATE FUNCTION knoll.commit_lazily() RETURNS text LANGUAGE sql
RETURN set_config('synchronous_commit', 'off', true);

CREATE FUNCTION knoll.join_world(wanted int8, my_version bytea, OUT me int8, OUT base int8)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM knoll.commit_lazily(), knoll.enter(wanted);
    IF EXISTS (SELECT FROM knoll.nodes WHERE version <> my_version) THEN
        RAISE 'is served by another version of Knoll; stop those nodes first';
    ELSIF (SELECT count(*) FROM knoll.nodes) >= (SELECT count(*) FROM knoll.leases) THEN
        RAISE 'has as many nodes as it can take';
    END IF;
    UPDATE knoll.world SET epoch = epoch + 1 RETURNING epoch, knoll.base() INTO me, base;
    INSERT INTO knoll.nodes SELECT me, my_version, pid, backend_start, base, knoll.lease_end()
    FROM pg_stat_activity WHERE pid = pg_backend_pid();
END $$;

CREATE FUNCTION knoll.renew(me int8, my_base int8) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE knoll.nodes SET expires = knoll.lease_end(), base = my_base WHERE epoch = me;
    PERFORM knoll.require_lease(FOUND);
END $$;

-- Deals the leases round the nodes, and trims the journal. No node has anything to hand over.
CREATE FUNCTION knoll.tend(me int8, my_base int8) RETURNS SETOF knoll.leases LANGUAGE plpgsql AS $$
DECLARE
    owners int8[];
    new_floor int8;
BEGIN
    PERFORM knoll.commit_lazily(), knoll.lock_world();
    PERFORM knoll.renew(me, my_base);
    SELECT array_agg(epoch ORDER BY epoch), min(base) INTO owners, new_floor FROM knoll.nodes;
    PERFORM FROM knoll.leases WHERE owner <> owners[1 + number % cardinality(owners)]
    ORDER BY number FOR UPDATE;
    IF FOUND THEN
        UPDATE knoll.world SET epoch = epoch + 1;
        UPDATE knoll.leases
        SET owner = owners[1 + number % cardinality(owners)], epoch = (SELECT epoch FROM knoll.world)
        WHERE owner <> owners[1 + number % cardinality(owners)];
    END IF;
    UPDATE knoll.world SET floor = new_floor WHERE floor < new_floor;
    IF FOUND THEN
        DELETE FROM knoll.journal WHERE turn <= new_floor;
    END IF;
    RETURN QUERY SELECT * FROM knoll.leases ORDER BY number;
END $$;

CREATE FUNCTION knoll.append(me int8, flags int8, orders bytea) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM knoll.commit_lazily() FROM knoll.world FOR UPDATE;
    INSERT INTO knoll.journal SELECT knoll.last_turn() + 1, me, flags, orders FROM knoll.nodes WHERE epoch = me;
    PERFORM knoll.require_lease(FOUND);
END $$;

-- A turn can be seen before it is durable. Locking a row writes to the log behind it, so once this call has
-- committed, all that it read is on the disk and on the standby. A node has its own orders already.
CREATE FUNCTION knoll.follow(me int8, after int8, most int8) RETURNS SETOF knoll.journal LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY SELECT turn, node, flags, CASE WHEN node <> me THEN orders END
    FROM knoll.journal WHERE turn > after ORDER BY turn LIMIT most;
    IF FOUND AND me <> 0 THEN
        PERFORM FROM knoll.nodes WHERE epoch = me FOR NO KEY UPDATE;
    END IF;
    PERFORM knoll.require_lease(me = 0 OR EXISTS (SELECT FROM knoll.nodes WHERE epoch = me));
END $$;

CREATE FUNCTION knoll.put(regions int8[], keys int8[], versions int8[], turns int8[], blobs bytea[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO knoll.records SELECT * FROM unnest(regions, keys, versions, turns, blobs)
    ON CONFLICT (region, key, version, turn) DO UPDATE SET contents = excluded.contents;
    -- Below region 0, records are written again and again. Nobody reads what was replaced under the floor.
    DELETE FROM knoll.records stale USING unnest(regions, keys, versions) AS put (region, key, version)
    WHERE put.region < 0 AND (stale.region, stale.key, stale.version) = (put.region, put.key, put.version)
    AND stale.turn < (
        SELECT max(turn) FROM knoll.records
        WHERE (region, key, version) = (put.region, put.key, put.version)
        AND turn <= (SELECT floor FROM knoll.world));
END $$;

-- The fence: it writes nothing, and gives 0, unless each lease still has the epoch that the node knows.
CREATE FUNCTION knoll.store(numbers int8[], epochs int8[], up_to int8,
                            regions int8[], keys int8[], versions int8[], turns int8[], blobs bytea[])
RETURNS int8 LANGUAGE plpgsql AS $$
DECLARE
    held int8;
BEGIN
    PERFORM knoll.commit_lazily()
    FROM knoll.leases JOIN unnest(numbers, epochs) AS known (number, epoch) USING (number, epoch)
    ORDER BY number FOR UPDATE OF leases;
    GET DIAGNOSTICS held = ROW_COUNT;
    IF held < cardinality(numbers) THEN
        RETURN 0;
    END IF;
    PERFORM knoll.put(regions, keys, versions, turns, blobs);
    UPDATE knoll.leases SET stored = up_to WHERE number = ANY (numbers) AND stored < up_to;
    RETURN 1;
END $$;

-- For one writer who has the world alone until its transaction ends. It gives the last turn.
CREATE FUNCTION knoll.take_world(wanted int8, evicts bool) RETURNS int8 LANGUAGE plpgsql AS $$
BEGIN
    PERFORM knoll.enter(wanted);
    IF NOT evicts AND EXISTS (SELECT FROM knoll.nodes) THEN
        RAISE 'is already being served; stop that server first, on every node';
    END IF;
    PERFORM FROM knoll.leases ORDER BY number FOR UPDATE;
    RETURN knoll.last_turn();
END $$;

-- That writer has put every record up to `turn`. The nodes must start again from there.
CREATE FUNCTION knoll.start_from(turn int8) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    UPDATE knoll.world SET epoch = epoch + 1, floor = turn;
    UPDATE knoll.leases SET owner = 0, epoch = (SELECT epoch FROM knoll.world), stored = turn;
    DELETE FROM knoll.nodes;
    DELETE FROM knoll.journal;
END;

CREATE FUNCTION knoll.make_room(new_id int8) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE knoll.world SET id = new_id, state = 'arriving' WHERE state <> 'here';
    IF NOT FOUND THEN
        RAISE 'already holds a world; give an empty database';
    END IF;
    DELETE FROM knoll.records;
    PERFORM knoll.start_from(0);
END $$;
