// A connection to PostgreSQL, through a libpq that is loaded on demand. Calls block, but not for ever.
// No message repeats a URL, which may hold a password.
#pragma once

#include "base/files.h"
#include "world/wire.h"

typedef struct postgres postgres;

bool postgres_is_url(const char *text);

// `address` is a URL, or what postgres_address gave. Once the job has failed, nothing more is sent.
postgres *postgres_connect(job *job, const char *address);
void postgres_close(postgres *database); // NULL is allowed

const char *postgres_name(const postgres *database);    // for messages
const char *postgres_address(const postgres *database); // without its passwords

// How long the server may stay silent before the job fails, or -1 for no limit.
void postgres_set_patience(postgres *database, int patience_ms);

// Every parameter and column is an int8, or else a bytea or an array in its binary form. Empty is NULL.
typedef struct postgres_value {
    uint64_t number;
    const wire *bytes;
} postgres_value;

typedef struct postgres_rows {
    const postgres *database;
    struct pg_result *result;
    int count;
} postgres_rows;

// `sql` is one statement, and is prepared once for each address that it has. `rows` may be NULL.
#define POSTGRES_ASK(database, rows, sql, ...) \
    postgres_ask(database, rows, sql, (postgres_value[]){__VA_ARGS__}, \
                 COUNT_OF(((postgres_value[]){__VA_ARGS__})))
bool postgres_ask(postgres *database, postgres_rows *rows, const char *sql, const postgres_value *values,
                  int count);

// Any number of statements, without parameters. `rows` gets those of the last, as text.
bool postgres_run(postgres *database, postgres_rows *rows, const char *sql);

// Connected, with no transaction open and no answer due.
bool postgres_is_idle(const postgres *database);

uint64_t postgres_number(const postgres_rows *rows, int row, int column);
bytes postgres_bytes(const postgres_rows *rows, int row, int column);
void postgres_rows_free(postgres_rows *rows);

// Each adds an element to an array, which starts as an empty writer.
void postgres_add_number(wire *array, uint64_t number);
void postgres_add_bytes(wire *array, const void *data, size_t size);
