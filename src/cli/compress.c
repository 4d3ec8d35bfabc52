#include "cli/commands.h"
#include "cli/console.h"
#include "cli/options.h"
#include "formats/texture.h"

int command_compress(int argc, char **argv) {
    knoll_compress_desc desc = knoll_compress_defaults();
    const char *output = NULL;
    bool no_mips = false;
    double alpha_cutoff = 0.0;

    cli_parser parser = {"compress IMAGE -o FILE --format bc7|bc5|bc4|astc",
                         "Compresses an image, with its mips, into blocks that GPUs sample directly.", 1, 1};
    cli_add(&parser, (cli_option){"output", 'o', "FILE", "a .ktx2, .dds or .astc file", option_text, &output,
                                  .required = true});
    cli_add(&parser,
            (cli_option){"format", 0, "NAME", "bc7 (default), bc5 (red and green), bc4 (red), astc or rgba8",
                         option_choice, &desc.format, .choices = texture_format_names});
    cli_add(&parser, (cli_option){"quality", 0, "NAME", "how long to search: fast, default or best",
                                  option_choice, &desc.quality, .choices = texture_quality_names});
    cli_add(&parser,
            (cli_option){"content", 0, "KIND", "colour (sRGB), normals or data; guessed unless given",
                         option_choice, &desc.content, .choices = texture_content_names});
    cli_add(&parser, (cli_option){"no-mips", 0, NULL, "write the full size only", option_switch, &no_mips});
    cli_add(&parser,
            (cli_option){"alpha-cutoff", 0, "ALPHA", "keep the area with at least this alpha in every mip",
                         option_number, &alpha_cutoff, .low = 0, .high = 1});
    cli_add_run_options(&parser, &desc.run);
    cli_parse(&parser, argc, argv);
    desc.mips = !no_mips;
    desc.alpha_cutoff = (float)alpha_cutoff;

    console console;
    console_attach(&console, &desc.run);
    knoll_error error;
    bool succeeded = knoll_compress_file(&desc, parser.operands[0], output, &error);
    return console_finish(&console, succeeded, &error);
}
