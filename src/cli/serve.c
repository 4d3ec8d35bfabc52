#include "cli/serve.h"

#include "cli/bake_options.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/options.h"
#include "formats/recipe.h"
#include "server/asks.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static knoll_server *_Atomic running;

static void stop_running(int) {
    knoll_server_stop(running);
}

static void handle_interrupts(void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void print_note(void *, knoll_note_kind kind, const char *text) {
    fprintf(stderr, "knoll: %s%s\n", kind == KNOLL_NOTE_WARNING ? "warning: " : "", text);
}

// The usual soft limit of 1,024 descriptors is below the server's own limit on connections.
static void allow_many_connections(void) {
    enum { ENOUGH_FILES = 16384 };
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = MIN(files.rlim_max, ENOUGH_FILES);
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

int serve_until_interrupted(const knoll_serve_desc *desc) {
    knoll_serve_desc noting = *desc;
    noting.run = (knoll_run_desc){.memory_bytes = desc->run.memory_bytes, .note = print_note};
    allow_many_connections();

    knoll_error error;
    running = knoll_server_open(&noting, &error);
    if (!running) {
        return console_report(&error);
    }
    handle_interrupts(stop_running);
    puts(knoll_server_url(running));
    for (int role = KNOLL_ROLE_VIEW; role <= KNOLL_ROLE_ADMIN; role++) {
        if (knoll_server_link(running, role)) {
            printf("%s %s\n", access_role_names[role], knoll_server_link(running, role));
        }
    }
    if (desc->url) {
        printf("port %d\n", knoll_server_port(running));
    }
    fflush(stdout);
    knoll_server_run(running);
    handle_interrupts(SIG_DFL);
    knoll_server_close(running);
    return EXIT_SUCCESS;
}

int command_serve(int argc, char **argv) {
    knoll_serve_desc desc = knoll_serve_defaults();
    cli_parser parser = {
        .usage = "serve WORLD|RECIPE",
        .about = "Shows a world in the browser, and keeps its edits. The first line on stdout is its URL.\n"
                 "A recipe is baked first, and again whenever it or its inputs change; the bake's options "
                 "are for that.",
        .min_operands = 1,
        .max_operands = 1,
    };
    cli_add(&parser, (cli_option){.name = "port",
                                  .value = "N",
                                  .help = "0 picks a free one (default: 8080 if it is free)",
                                  .parse = option_integer,
                                  .target = &desc.port,
                                  .high = UINT16_MAX});
    cli_add(&parser, (cli_option){"listen", 0, "ADDRESS", "the IP address to listen on (default: 127.0.0.1)",
                                  option_text, &desc.address});
    cli_add(&parser,
            (cli_option){"url", 0, "URL", "the https address that other people use; they then need links",
                         option_text, &desc.url});
    cli_add(&parser, (cli_option){"certificate", 0, "FILE", "the TLS certificate chain, as PEM", option_text,
                                  &desc.certificate});
    cli_add(&parser, (cli_option){"key", 0, "FILE", "its private key", option_text, &desc.key});
    cli_add(&parser, (cli_option){"proxy", 0, NULL, "a proxy in front of this server provides TLS",
                                  option_switch, &desc.is_behind_proxy});
    path store = {0};
    cli_add(&parser,
            (cli_option){"store", 0, "URL",
                         "postgresql://USER@HOST/DATABASE, which servers can share (default: where the "
                         "edits are)",
                         option_secret, &store});
    knoll_bake_desc bake = knoll_bake_defaults();
    cli_add(&parser,
            (cli_option){"output", 'o', "WORLD", "where a recipe is baked (default: NAME.world beside it)",
                         option_text, &bake.output});
    cli_add_bake_options(&parser, &bake);
    cli_parse(&parser, argc, argv);
    desc.store = store.text[0] ? store.text : NULL;

    const char *source = desc.world = bake.heightmap = parser.operands[0];
    desc.run.memory_bytes = bake.run.memory_bytes;
    bake.run.note = print_note;
    path beside;
    if (recipe_is_named(source) && !path_is_folder(source)) {
        beside = path_format("%.*s.world", (int)(strrchr(source, '.') - source), source);
        desc.world = bake.output ?: beside.text;
        desc.bake = &bake;
    } else if (bake.output || bake.materials || bake.plants || bake.resolution) {
        cli_usage_error(&parser, "%s is not a recipe, so there is nothing to bake", source);
    }
    return serve_until_interrupted(&desc);
}
