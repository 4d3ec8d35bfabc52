#include "store/store.h"

#include "base/files.h"
#include "base/memory.h"

#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

enum { APPLICATION_ID = 0x4b4e4f4c, STORE_FORMAT_VERSION = 1, BUSY_WAIT_MS = 5000 };

// The first two searches are in the order of record_search.
enum { FIND_BEFORE, FIND_AFTER, PUT, ERASE, LIST, BEGIN, COMMIT, STATEMENTS };

static const char *const statement_texts[STATEMENTS] = {
    [FIND_BEFORE] = "SELECT version, contents FROM records WHERE region = ?1 AND key = ?2 AND version <= ?3 "
                    "ORDER BY version DESC LIMIT 1",
    [FIND_AFTER] = "SELECT version, contents FROM records WHERE region = ?1 AND key = ?2 AND version >= ?3 "
                   "ORDER BY version LIMIT 1",
    [PUT] = "REPLACE INTO records VALUES (?1, ?2, ?3, ?4)",
    [ERASE] = "DELETE FROM records WHERE region = ?1 AND key = ?2",
    [LIST] =
        "SELECT region, key, max(version) FROM records WHERE region BETWEEN ?1 AND ?2 GROUP BY region, key",
    [BEGIN] = "BEGIN IMMEDIATE",
    [COMMIT] = "COMMIT",
};

static const char schema[] = "CREATE %s TABLE records (region INTEGER NOT NULL, key INTEGER NOT NULL, "
                             "version INTEGER NOT NULL, contents BLOB, UNIQUE (region, key, version));";

typedef struct sqlite_store {
    store store;
    job *job;
    path file;
    bool read_only;
    sqlite3 *database;
    sqlite3_stmt *statements[STATEMENTS];
} sqlite_store;

static bool fail(sqlite_store *self) {
    int code = sqlite3_errcode(self->database);
    int system_code =
        code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(self->database) : 0;
    bool is_damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    const char *way_out = is_damaged            ? "; restore it from a backup"
                          : code == SQLITE_FULL ? "; free some space"
                                                : "";
    return job_fail(self->job, is_damaged ? KNOLL_ERROR_INPUT : KNOLL_ERROR_OUTPUT, "%s: %s%s",
                    self->file.text, system_code ? strerror(system_code) : sqlite3_errmsg(self->database),
                    way_out);
}

static bool execute(sqlite_store *self, const char *sql) {
    return sqlite3_exec(self->database, sql, NULL, NULL, NULL) == SQLITE_OK || fail(self);
}

// Binds as many of the values as the statement takes.
static sqlite3_stmt *bound(sqlite_store *self, int which, int64_t first, int64_t second, int64_t third) {
    sqlite3_stmt *statement = self->statements[which];
    int64_t values[] = {first, second, third};
    for (int i = 0; i < MIN(sqlite3_bind_parameter_count(statement), COUNT_OF(values)); i++) {
        sqlite3_bind_int64(statement, i + 1, values[i]);
    }
    return statement;
}

static bool finish(sqlite_store *self, sqlite3_stmt *statement, int result) {
    bool succeeded = result == SQLITE_DONE || result == SQLITE_ROW || fail(self);
    sqlite3_reset(statement);
    return succeeded;
}

// After any failure SQLite may have rolled back on its own, so nothing more may be written until we have too.
static bool run(sqlite_store *self, sqlite3_stmt *statement) {
    return job_ok(self->job) && finish(self, statement, sqlite3_step(statement));
}

static bool in_transaction(const sqlite_store *self) {
    return !sqlite3_get_autocommit(self->database);
}

static bool change(sqlite_store *self, sqlite3_stmt *statement) {
    return (in_transaction(self) || run(self, self->statements[BEGIN])) && run(self, statement);
}

static bool put(store *store, record_id id, const wire *contents) {
    sqlite_store *self = (sqlite_store *)store;
    sqlite3_stmt *statement = bound(self, PUT, id.region, (int64_t)id.key, (int64_t)id.version);
    if (sqlite3_bind_blob64(statement, 4, contents->data, contents->at, SQLITE_STATIC) != SQLITE_OK) {
        return fail(self);
    }
    return change(self, statement);
}

static bool erase(store *store, int32_t region, uint64_t key) {
    sqlite_store *self = (sqlite_store *)store;
    return change(self, bound(self, ERASE, region, (int64_t)key, 0));
}

// Writing to a file that has been deleted or replaced succeeds, and is lost.
static bool is_in_place(sqlite_store *self) {
    int has_moved = 0;
    sqlite3_file_control(self->database, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return !has_moved ||
           job_fail(self->job, KNOLL_ERROR_OUTPUT,
                    "%s: the store was moved or deleted; start the server again", self->file.text);
}

static bool commit(store *store) {
    sqlite_store *self = (sqlite_store *)store;
    return in_transaction(self) ? is_in_place(self) && run(self, self->statements[COMMIT])
                                : job_ok(self->job);
}

static void roll_back(store *store) {
    sqlite_store *self = (sqlite_store *)store;
    if (!self->read_only && in_transaction(self)) {
        execute(self, "ROLLBACK");
    }
}

static bool find(store *store, record_id *id, record_search search, wire *contents) {
    sqlite_store *self = (sqlite_store *)store;
    sqlite3_stmt *statement = bound(self, search, id->region, (int64_t)id->key, (int64_t)id->version);
    int result = sqlite3_step(statement);
    if (result == SQLITE_ROW) {
        id->version = (uint64_t)sqlite3_column_int64(statement, 0);
        const void *data = sqlite3_column_blob(statement, 1);
        wire_append(contents, data, (size_t)sqlite3_column_bytes(statement, 1));
    }
    return finish(self, statement, result) && result == SQLITE_ROW && job_ok(self->job);
}

static bool list(store *store, int32_t first_region, int32_t last_region, record_visitor *visit, void *user) {
    sqlite_store *self = (sqlite_store *)store;
    sqlite3_stmt *statement = bound(self, LIST, first_region, last_region, 0);
    int result = SQLITE_DONE;
    bool goes_on = true;
    while (goes_on && (result = sqlite3_step(statement)) == SQLITE_ROW) {
        goes_on = visit(user, (record_id){sqlite3_column_int(statement, 0),
                                          (uint64_t)sqlite3_column_int64(statement, 1),
                                          (uint64_t)sqlite3_column_int64(statement, 2)});
    }
    return finish(self, statement, result) && goes_on;
}

static void rest(store *store) {
    sqlite_store *self = (sqlite_store *)store;
    sqlite3_wal_checkpoint_v2(self->database, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    sqlite3_db_release_memory(self->database);
}

static void close_store(store *store) {
    sqlite_store *self = (sqlite_store *)store;
    for (int i = 0; i < STATEMENTS; i++) {
        sqlite3_finalize(self->statements[i]);
    }
    sqlite3_close(self->database);
    memory_free(self);
}

// SQLite cannot read a write-ahead database in a folder that it may not write to, unless it is told that
// the file will not change. With no log beside it, no server has it open.
static char *uri_of(const sqlite_desc *desc) {
    bool is_frozen = desc->read_only && access(path_folder(desc->file).text, W_OK) != 0 &&
                     !path_exists(path_format("%s-wal", desc->file).text);
    sqlite3_str *uri = sqlite3_str_new(NULL);
    sqlite3_str_appendall(uri, "file:");
    for (const char *letter = desc->file; *letter; letter++) {
        sqlite3_str_appendf(uri, "%%%02x", (unsigned char)*letter);
    }
    sqlite3_str_appendall(uri, is_frozen ? "?immutable=1" : "");
    return sqlite3_str_finish(uri);
}

static sqlite_store *connect(job *job, const sqlite_desc *desc) {
    sqlite_store *self = ALLOC(job, sqlite_store, 1);
    if (!self) {
        return NULL;
    }
    *self = (sqlite_store){
        .store = {put, erase, commit, roll_back, find, list, rest, close_store, self->file.text},
        .job = job,
        .file = path_format("%s", desc->file),
        .read_only = desc->read_only,
    };
    int mode = desc->read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    char *uri = uri_of(desc);
    int result =
        uri ? sqlite3_open_v2(uri, &self->database, mode | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, desc->vfs)
            : SQLITE_NOMEM;
    sqlite3_free(uri);
    if (result != SQLITE_OK) {
        fail(self);
        close_store(&self->store);
        return NULL;
    }
    sqlite3_busy_timeout(self->database, BUSY_WAIT_MS);
    return self;
}

static int read_integer(sqlite_store *self, const char *sql) {
    sqlite3_stmt *statement = NULL;
    bool found = (sqlite3_prepare_v2(self->database, sql, -1, &statement, NULL) == SQLITE_OK &&
                  sqlite3_step(statement) == SQLITE_ROW) ||
                 fail(self);
    int value = found ? sqlite3_column_int(statement, 0) : 0;
    sqlite3_finalize(statement);
    return value;
}

// A reader that finds the file still empty gets an empty table of its own.
static bool create_schema(sqlite_store *self) {
    path table = path_format(schema, self->read_only ? "TEMP" : "");
    return execute(self,
                   self->read_only
                       ? table.text
                       : path_format("BEGIN; %s PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
                                     table.text, APPLICATION_ID, STORE_FORMAT_VERSION)
                             .text);
}

static bool prepare(sqlite_store *self) {
    if (self->read_only && !execute(self, "PRAGMA temp_store = MEMORY; BEGIN")) {
        return false;
    }
    bool is_new = read_integer(self, "SELECT count(*) FROM sqlite_schema") == 0;
    if (!is_new && read_integer(self, "PRAGMA application_id") != APPLICATION_ID) {
        return job_fail(self->job, KNOLL_ERROR_INPUT, "%s: is not Knoll's; move it away", self->file.text);
    }
    if (read_integer(self, "PRAGMA user_version") > STORE_FORMAT_VERSION) {
        return job_fail(self->job, KNOLL_ERROR_INPUT, "%s: is from a newer Knoll; upgrade", self->file.text);
    }
    // FULL syncs the log at every commit, which is what makes an acknowledgement true.
    const char *settings =
        "PRAGMA synchronous = FULL; PRAGMA journal_mode = WAL; PRAGMA secure_delete = OFF; "
        "PRAGMA journal_size_limit = 16777216";
    if (!job_ok(self->job) || (!self->read_only && !execute(self, settings)) ||
        (is_new && !create_schema(self))) {
        return false;
    }
    for (int i = 0; i < STATEMENTS; i++) {
        if (sqlite3_prepare_v2(self->database, statement_texts[i], -1, &self->statements[i], NULL) !=
            SQLITE_OK) {
            return fail(self);
        }
    }
    return true;
}

store *sqlite_store_open(job *job, const sqlite_desc *desc) {
    sqlite_store *self = connect(job, desc);
    if (self && !prepare(self)) {
        close_store(&self->store);
        return NULL;
    }
    return self ? &self->store : NULL;
}

bool sqlite_store_copy(job *job, const char *file, const char *copy) {
    sqlite_store *from = connect(job, &(sqlite_desc){.file = file, .read_only = true});
    sqlite_store *to = from ? connect(job, &(sqlite_desc){.file = copy}) : NULL;
    if (to) {
        sqlite3_backup *backup = sqlite3_backup_init(to->database, "main", from->database, "main");
        bool copied = backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
        if (sqlite3_backup_finish(backup) != SQLITE_OK || !copied) {
            fail(to);
        }
        close_store(&to->store);
    }
    if (from) {
        close_store(&from->store);
    }
    return job_ok(job);
}
