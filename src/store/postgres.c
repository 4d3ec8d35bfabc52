#include "store/postgres.h"

#include "base/library.h"
#include "base/memory.h"
#include "base/text.h"

#include <endian.h>
#include <errno.h>
#include <libpq-fe.h>
#include <poll.h>
#include <string.h>

enum { MAX_STATEMENTS = 32, MAX_VALUES = 12, BINARY = 1, BYTEA_OID = 17, INT8_OID = 20 };

// clang-format off
#define LIBPQ_FUNCTIONS(X) \
    X(PQconninfoParse) X(PQconninfoFree) X(PQconnectdbParams) X(PQstatus) X(PQfinish) X(PQerrorMessage) \
    X(PQdb) X(PQtransactionStatus) X(PQsetnonblocking) X(PQsetNoticeReceiver) X(PQsocket) X(PQflush) \
    X(PQconsumeInput) X(PQisBusy) X(PQsendQuery) X(PQsendPrepare) X(PQsendQueryPrepared) X(PQgetResult) \
    X(PQresultStatus) X(PQresultErrorField) X(PQntuples) X(PQgetvalue) X(PQgetlength) X(PQclear)
// clang-format on

struct postgres {
    LIBPQ_FUNCTIONS(LIBRARY_POINTER)
    job *job;
    PGconn *connection;
    int patience_ms;
    path name, address;
    const char *prepared[MAX_STATEMENTS];
};

bool postgres_is_url(const char *text) {
    return strncmp(text, "postgresql://", strlen("postgresql://")) == 0 ||
           strncmp(text, "postgres://", strlen("postgres://")) == 0;
}

static bool fail(postgres *database, const char *cause) {
    cause = cause ?: database->PQerrorMessage(database->connection);
    return job_fail(database->job, KNOLL_ERROR_OUTPUT, "%s: %.*s", database->name.text,
                    (int)strcspn(cause, "\n"), cause);
}

// ---- Connecting

static void add_to_address(path *address, const PQconninfoOption *option) {
    *address = path_format("%s%s%s='", address->text, address->text[0] ? " " : "", option->keyword);
    for (const char *letter = option->val; *letter; letter++) {
        *address = path_format("%s%s%c", address->text, strchr("'\\", *letter) ? "\\" : "", *letter);
    }
    *address = path_format("%s'", address->text);
}

// libpq's own words would quote the URL. And where a password has a bare / or @, it takes the rest of that
// password for the host or the database, which messages name.
static bool read_address(postgres *database, const char *address) {
    static const char *const named_parts[] = {"host", "port", "dbname", NULL};
    PQconninfoOption *options = database->PQconninfoParse(address, NULL);
    bool is_sound = options;
    for (const PQconninfoOption *option = options; option && option->keyword; option++) {
        if (option->val && option->dispchar[0] != '*') {
            is_sound &= !strchr(option->val, '@') || text_find(option->keyword, named_parts) < 0;
            add_to_address(&database->address, option);
        }
    }
    database->PQconninfoFree(options);
    return is_sound ||
           job_fail(database->job, KNOLL_ERROR_ARGUMENT,
                    "the store's URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
                    "with any @, / or %% in those parts written as %%40, %%2F or %%25");
}

// A commit that is cancelled while it waits for the standby succeeds with a warning, and a failover loses it.
static void take_notice(void *user, const PGresult *notice) {
    postgres *database = user;
    const char *severity = database->PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED);
    if (severity && strcmp(severity, "WARNING") == 0) {
        fail(database, database->PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY));
    }
}

static bool dial(postgres *database, const char *address) {
    // The address comes last, so it overrides the rest.
    const char *keywords[] = {"connect_timeout", "target_session_attrs", "fallback_application_name",
                              "dbname", NULL};
    const char *values[] = {"2", "read-write", "knoll", address, NULL};
    PGconn *connection = database->connection = database->PQconnectdbParams(keywords, values, true);
    database->name = path_format("PostgreSQL database %s", database->PQdb(connection) ?: "");
    if (database->PQstatus(connection) != CONNECTION_OK ||
        database->PQsetnonblocking(connection, true) != 0) {
        return fail(database, NULL);
    }
    database->PQsetNoticeReceiver(connection, take_notice, database);
    return true;
}

postgres *postgres_connect(job *job, const char *address) {
    postgres *database = ALLOC(job, postgres, 1);
    if (!database) {
        return NULL;
    }
    database->job = job;
    database->patience_ms = -1;
    if (!library_load(job, LIBPQ_SONAME, "a store in PostgreSQL", LIBPQ_FUNCTIONS(LIBRARY_NAME), database) ||
        !read_address(database, address) || !dial(database, address)) {
        postgres_close(database);
        return NULL;
    }
    return database;
}

void postgres_close(postgres *database) {
    if (database && database->connection) {
        database->PQfinish(database->connection);
    }
    memory_free(database);
}

const char *postgres_name(const postgres *database) {
    return database->name.text;
}

const char *postgres_address(const postgres *database) {
    return database->address.text;
}

void postgres_set_patience(postgres *database, int patience_ms) {
    database->patience_ms = patience_ms;
}

// ---- Asking

static bool await_result(postgres *database) {
    PGconn *connection = database->connection;
    int unsent = 0;
    while ((unsent = database->PQflush(connection)) > 0 || (unsent == 0 && database->PQisBusy(connection))) {
        struct pollfd socket = {database->PQsocket(connection), POLLIN | (unsent ? POLLOUT : 0)};
        int ready = poll(&socket, 1, database->patience_ms);
        if (ready == 0) {
            return fail(database, "does not answer; is it running, and its synchronous standby too?");
        }
        if ((ready < 0 && errno != EINTR) || !database->PQconsumeInput(connection)) {
            return fail(database, NULL);
        }
    }
    return unsent == 0 || fail(database, NULL);
}

// The commit comes after the rows, so they count only once the server has nothing more to say.
static bool collect(postgres *database, bool was_sent, postgres_rows *rows) {
    ON_EXIT(postgres_rows_free) postgres_rows last = {database};
    PGresult *result = NULL;
    bool goes_on = was_sent || fail(database, NULL);
    while (goes_on && await_result(database) && (result = database->PQgetResult(database->connection))) {
        database->PQclear(last.result);
        last.result = result;
        goes_on = database->PQresultStatus(result) != PGRES_FATAL_ERROR ||
                  fail(database, database->PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
    }
    if (rows && job_ok(database->job)) {
        postgres_rows_free(rows);
        *rows = (postgres_rows){database, last.result, database->PQntuples(last.result)};
        last.result = NULL;
    }
    return job_ok(database->job);
}

static bool prepare(postgres *database, const char *sql, char name[static 2]) {
    int index = 0;
    while (database->prepared[index] && database->prepared[index] != sql) {
        index++;
    }
    name[0] = (char)('A' + index);
    name[1] = '\0';
    bool is_new = !database->prepared[index];
    database->prepared[index] = sql;
    return !is_new ||
           collect(database, database->PQsendPrepare(database->connection, name, sql, 0, NULL), NULL);
}

bool postgres_ask(postgres *database, postgres_rows *rows, const char *sql, const postgres_value *values,
                  int count) {
    uint64_t numbers[MAX_VALUES];
    const char *data[MAX_VALUES];
    int sizes[MAX_VALUES];
    int formats[MAX_VALUES];
    for (int i = 0; i < count; i++) {
        const wire *bytes = values[i].bytes;
        numbers[i] = htobe64(values[i].number);
        data[i] = !bytes ? (const char *)&numbers[i] : bytes->at ? (const char *)bytes->data : NULL;
        sizes[i] = (int)(bytes ? bytes->at : sizeof numbers[i]);
        formats[i] = BINARY;
    }
    char name[2];
    return job_ok(database->job) && prepare(database, sql, name) &&
           collect(
               database,
               database->PQsendQueryPrepared(database->connection, name, count, data, sizes, formats, BINARY),
               rows);
}

bool postgres_run(postgres *database, postgres_rows *rows, const char *sql) {
    return job_ok(database->job) && collect(database, database->PQsendQuery(database->connection, sql), rows);
}

bool postgres_is_idle(const postgres *database) {
    return database->PQtransactionStatus(database->connection) == PQTRANS_IDLE;
}

bytes postgres_bytes(const postgres_rows *rows, int row, int column) {
    return (bytes){(uint8_t *)rows->database->PQgetvalue(rows->result, row, column),
                   (size_t)rows->database->PQgetlength(rows->result, row, column)};
}

uint64_t postgres_number(const postgres_rows *rows, int row, int column) {
    bytes value = postgres_bytes(rows, row, column);
    uint64_t number = 0;
    memcpy(&number, value.data, MIN(value.size, sizeof number));
    return be64toh(number);
}

void postgres_rows_free(postgres_rows *rows) {
    if (rows->result) {
        rows->database->PQclear(rows->result);
    }
    *rows = (postgres_rows){0};
}

// ---- Arrays, as array_recv in PostgreSQL's arrayfuncs.c reads them

typedef struct array_header {
    uint32_t dimensions, has_nulls, element_type, count, first_index;
} array_header;

static void add_element(wire *array, uint32_t type, const void *data, size_t size) {
    if (array->at == 0) {
        wire_append(array, &(array_header){htobe32(1), 0, htobe32(type), 0, htobe32(1)},
                    sizeof(array_header));
    }
    wire_append(array, &(uint32_t){htobe32(size)}, sizeof(uint32_t));
    wire_append(array, data, size);
    if (job_ok(array->job)) {
        array_header *header = (array_header *)array->data;
        header->count = htobe32(be32toh(header->count) + 1);
    }
}

void postgres_add_number(wire *array, uint64_t number) {
    add_element(array, INT8_OID, &(uint64_t){htobe64(number)}, sizeof number);
}

void postgres_add_bytes(wire *array, const void *data, size_t size) {
    add_element(array, BYTEA_OID, data, size);
}
