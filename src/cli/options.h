// Command-line options as data. A mistake prints one line and exits with status 2.
#pragma once

#include "base/files.h"
#include "knoll/common.h"

enum { MAX_OPTIONS = 48, MAX_OPERANDS = 4 };

typedef struct cli_option cli_option;

// Stores `text` in the option's target. False if it is not a valid value.
typedef bool option_parser(const cli_option *option, const char *text);

struct cli_option {
    const char *name;  // without the dashes
    char letter;       // optional short form
    const char *value; // its name in the help, such as "METRES"; NULL for a switch
    const char *help;
    option_parser *parse;
    void *target;
    bool required;
    double low, high;           // for numbers, inclusive
    const char *const *choices; // for option_choice, NULL-terminated
};

option_parser option_switch;  // bool, set to true
option_parser option_text;    // const char *
option_parser option_secret;  // path: a copy, after which the text is wiped from the process list
option_parser option_integer; // int
option_parser option_number;  // double
option_parser option_choice;  // int or enum: the index among the choices
option_parser option_bytes;   // uint64_t, from "512M" or "2G"

typedef struct cli_parser {
    const char *usage; // "bake HEIGHTMAP|RECIPE -o WORLD"
    const char *about;
    int min_operands, max_operands;
    bool is_follower; // another process has the same words, and answers for mistakes and --help

    cli_option options[MAX_OPTIONS];
    int option_count;
    const char *operands[MAX_OPERANDS]; // after parsing; NULL where absent
} cli_parser;

void cli_add(cli_parser *parser, cli_option option);

// --threads, --memory and --device.
void cli_add_run_options(cli_parser *parser, knoll_run_desc *run);

// Also answers --help, and exits.
void cli_parse(cli_parser *parser, int argc, char **argv);

[[noreturn]] void cli_usage_error(const cli_parser *parser, const char *format, ...) PRINTF_LIKE(2);
