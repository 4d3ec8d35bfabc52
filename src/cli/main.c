#include "base/text.h"
#include "cli/commands.h"
#include "knoll/common.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COMMAND_NAME(name, summary) #name,
#define COMMAND_FUNCTION(name, summary) command_##name,
#define PRINT_COMMAND(name, summary) fprintf(to, "  %-9s %s\n", #name, summary);

static void print_usage(FILE *to) {
    fputs("Knoll turns a heightmap and ground textures into a textured open world.\n\n"
          "usage: knoll COMMAND [OPTIONS]\n\n",
          to);
    COMMANDS(PRINT_COMMAND)
    fputs("\n'knoll COMMAND --help' lists a command's options.\n", to);
}

static int run(int argc, char **argv) {
    static const char *const names[] = {COMMANDS(COMMAND_NAME) NULL};
    static int (*const functions[])(int, char **) = {COMMANDS(COMMAND_FUNCTION) NULL};
    static const char *const help_words[] = {"help", "--help", "-h", NULL};

    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (text_find(argv[1], help_words) >= 0) {
        int topic = argc > 2 ? text_find(argv[2], names) : -1;
        if (topic >= 0) {
            return functions[topic](2, (char *[]){argv[2], (char[]){"--help"}, NULL});
        }
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("knoll %s\n", knoll_version());
        return EXIT_SUCCESS;
    }
    int command = text_find(argv[1], names);
    if (command < 0) {
        fprintf(stderr, "knoll: no command '%s'; did you mean '%s'?\n", argv[1],
                text_nearest(argv[1], names));
        return EXIT_USAGE;
    }
    return functions[command](argc - 1, argv + 1);
}

int main(int argc, char **argv) {
    // A file-size limit then fails the write, like a full disk, and the command can clean up.
    signal(SIGXFSZ, SIG_IGN);

    int status = run(argc, argv);
    if (fflush(stdout) != 0 && status == EXIT_SUCCESS) {
        perror("knoll: standard output");
        return EXIT_FAILURE;
    }
    return status;
}
