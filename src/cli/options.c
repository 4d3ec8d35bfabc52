#include "cli/options.h"

#include "base/machine.h"
#include "base/text.h"
#include "cli/commands.h"
#include "kernels/run/compute.h"

#include <assert.h>
#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// What getopt_long returns for the first option that has no letter.
enum { FIRST_LONG_CODE = 256 };

enum { HELP_COLUMN = 33 };

bool option_switch(const cli_option *option, const char *) {
    *(bool *)option->target = true;
    return true;
}

bool option_text(const cli_option *option, const char *text) {
    *(const char **)option->target = text;
    return text[0] != '\0';
}

static bool parse_in_range(const cli_option *option, const char *text, double *number) {
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && *end == '\0' && *number >= option->low && *number <= option->high;
}

bool option_number(const cli_option *option, const char *text) {
    return parse_in_range(option, text, option->target);
}

bool option_secret(const cli_option *option, const char *text) {
    *(path *)option->target = path_format("%s", text);
    memset((char *)text, '*', strlen(text));
    return text[0];
}

bool option_integer(const cli_option *option, const char *text) {
    double number = 0.0;
    if (!parse_in_range(option, text, &number) || number != floor(number)) {
        return false;
    }
    *(int *)option->target = (int)number;
    return true;
}

bool option_choice(const cli_option *option, const char *text) {
    int index = text_find(text, option->choices);
    *(int *)option->target = index;
    return index >= 0;
}

bool option_bytes(const cli_option *option, const char *text) {
    static const char prefixes[] = "KMGT";
    static const char *const endings[] = {"", "B", "iB", NULL};
    char *end = NULL;
    double number = strtod(text, &end);
    const char *prefix = *end ? strchr(prefixes, toupper((unsigned char)*end)) : NULL;
    if (prefix) {
        number = ldexp(number, 10 * (int)(prefix - prefixes + 1));
        end++;
    }
    if (text_find(end, endings) < 0 || !(number >= 1 << 20 && number < 0x1p60)) {
        return false;
    }
    *(uint64_t *)option->target = (uint64_t)number;
    return true;
}

static bool option_device(const cli_option *option, const char *text) {
    return option_text(option, text) && compute_is_device_name(text);
}

void cli_add(cli_parser *parser, cli_option option) {
    assert(parser->option_count < MAX_OPTIONS);
    parser->options[parser->option_count++] = option;
}

void cli_add_run_options(cli_parser *parser, knoll_run_desc *run) {
    cli_add(parser, (cli_option){.name = "threads",
                                 .value = "N",
                                 .help = "how many threads to use (default: every core)",
                                 .parse = option_integer,
                                 .target = &run->threads,
                                 .low = 1,
                                 .high = MAX_THREADS});
    cli_add(parser, (cli_option){.name = "memory",
                                 .value = "SIZE",
                                 .help = "the most memory to use, such as 2G",
                                 .parse = option_bytes,
                                 .target = &run->memory_bytes});
    cli_add(parser, (cli_option){.name = "device",
                                 .value = "DEVICE",
                                 .help = "auto (default), cpu or opencl[:N]; all give the same bytes",
                                 .parse = option_device,
                                 .target = (void *)&run->device});
}

static void leave_answer_to_leader(const cli_parser *parser) {
    if (parser->is_follower) {
        exit(EXIT_SUCCESS);
    }
}

void cli_usage_error(const cli_parser *parser, const char *format, ...) {
    leave_answer_to_leader(parser);
    fputs("knoll: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, " (usage: knoll %s)\n", parser->usage);
    exit(EXIT_USAGE);
}

static void print_help(const cli_parser *parser) {
    leave_answer_to_leader(parser);
    printf("usage: knoll %s\n\n%s\n\n", parser->usage, parser->about);
    for (int i = 0; i < parser->option_count; i++) {
        const cli_option *option = &parser->options[i];
        int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        width += printf("--%s %s", option->name, option->value ? option->value : "");
        printf("%*s%s\n", MAX(HELP_COLUMN - width, 2), "", option->help);
    }
}

[[noreturn]] static void refuse_value(const cli_parser *parser, const cli_option *option, const char *text) {
    if (option->choices) {
        text_line choices = text_list(option->choices);
        cli_usage_error(parser, "--%s takes %s, not '%s'", option->name, choices.text, text);
    }
    if (option->low < option->high) {
        cli_usage_error(parser, "--%s takes a %snumber from %g to %g, not '%s'", option->name,
                        option->parse == option_integer ? "whole " : "", option->low, option->high, text);
    }
    cli_usage_error(parser, "--%s cannot be '%s': it is %s", option->name, text, option->help);
}

[[noreturn]] static void refuse_option(const cli_parser *parser, const char *typed) {
    const char *names[MAX_OPTIONS + 2] = {"help"};
    for (int i = 0; i < parser->option_count; i++) {
        names[i + 1] = parser->options[i].name;
    }
    const char *nearest = text_nearest(typed + strspn(typed, "-"), names);
    cli_usage_error(parser, "no option '%s'; did you mean --%s?", typed, nearest);
}

static void take_operands(cli_parser *parser, int count, char **operands) {
    if (count > parser->max_operands) {
        cli_usage_error(parser, "unexpected '%s'", operands[parser->max_operands]);
    }
    if (count < parser->min_operands) {
        cli_usage_error(parser, "an argument is missing");
    }
    for (int i = 0; i < count; i++) {
        parser->operands[i] = operands[i];
    }
}

void cli_parse(cli_parser *parser, int argc, char **argv) {
    struct option table[MAX_OPTIONS + 2] = {0};
    char letters[2 * MAX_OPTIONS + 3] = ":h";
    size_t letter_count = strlen(letters);
    for (int i = 0; i < parser->option_count; i++) {
        const cli_option *option = &parser->options[i];
        table[i] = (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                                   option->letter ? option->letter : FIRST_LONG_CODE + i};
        if (option->letter) {
            letters[letter_count++] = option->letter;
            if (option->value) {
                letters[letter_count++] = ':';
            }
        }
    }
    table[parser->option_count] = (struct option){"help", no_argument, NULL, 'h'};

    bool given[MAX_OPTIONS] = {0};
    for (int code = 0; (code = getopt_long(argc, argv, letters, table, NULL)) != -1;) {
        if (code == 'h') {
            print_help(parser);
            exit(EXIT_SUCCESS);
        }
        if (code == ':') {
            cli_usage_error(parser, "%s needs a value", argv[optind - 1]);
        }
        if (code == '?') {
            refuse_option(parser, argv[optind - 1]);
        }
        int index = 0;
        while (table[index].val != code) {
            index++;
        }
        const cli_option *option = &parser->options[index];
        if (!option->parse(option, optarg)) {
            refuse_value(parser, option, optarg);
        }
        given[index] = true;
    }

    take_operands(parser, argc - optind, argv + optind);
    for (int i = 0; i < parser->option_count; i++) {
        if (parser->options[i].required && !given[i]) {
            cli_usage_error(parser, "--%s is missing", parser->options[i].name);
        }
    }
}
