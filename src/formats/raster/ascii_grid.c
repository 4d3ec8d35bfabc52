// GDAL reads as much of a word as looks like a number, takes the rest of a text grid on trust,
// and ignores what is left over. So the words are checked first.
#include "formats/raster/gdal_call.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE_BYTES = 1 << 16, WORD_BYTES = 400, END_OF_FILE_MARK = 0x1a, DEEPEST_VRT = 32 };

// GDAL's drivers.
enum { DRIVER_ESRI, DRIVER_GRASS, DRIVER_XYZ, DRIVER_VRT };
static const char *const drivers[] = {"AAIGrid", "GRASSASCIIGrid", "XYZ", "VRT", NULL};

typedef struct grid_text {
    job *job;
    const char *name;
    bool is_list; // of X, Y and Z, between any of spaces, commas and semicolons
    int width, height;
    bool is_integer; // these three as GDAL took them
    int64_t line, values;
    char word[WORD_BYTES];
    int length;

    int64_t header_line; // the last that began with a letter
    bool expects_number; // after one of the header's keys

    // A comma is a decimal mark if some number allows no other reading, and no value has a point.
    int64_t comma_line;
    char comma_word[32];
    bool has_sure_comma, has_point;
} grid_text;

static const char *after_digits(const char *text) {
    while (*text >= '0' && *text <= '9') {
        text++;
    }
    return text;
}

static const char *after_sign(const char *text) {
    return text + (*text == '-' || *text == '+');
}

static void note_comma(grid_text *text, const char *whole, const char *comma, const char *end) {
    bool may_group_thousands = end - comma == 4 && comma - whole <= 3 && *whole != '0';
    text->has_sure_comma |= !may_group_thousands;
    if (!text->comma_line) {
        text->comma_line = text->line;
        snprintf(text->comma_word, sizeof text->comma_word, "%s", text->word);
    }
}

static bool is_number(grid_text *text, bool is_value) {
    const char *whole = after_sign(text->word);
    const char *mark = after_digits(whole);
    bool has_mark = *mark == '.' || *mark == ',';
    const char *end = after_digits(mark + has_mark);
    if (end - whole == has_mark) {
        static const char *const voids[] = {"nan", "-nan", "null", NULL};
        return text_find(text->word, voids) >= 0 && !(is_value && text->is_integer);
    }
    text->has_point |= is_value && *mark == '.';
    if (*mark == ',') {
        note_comma(text, whole, mark, end);
    }
    if ((*end == 'e' || *end == 'E') && isdigit((unsigned char)*after_sign(end + 1))) {
        end = after_digits(after_sign(end + 1));
    }
    bool overflows = is_value && text->is_integer && text->length > 9 &&
                     llabs(strtoll(text->word, NULL, 10) / 2) > INT32_MAX / 2 + 1;
    return end == text->word + text->length && !overflows;
}

static bool end_word(grid_text *text) {
    static const char *const keys[] = {"ncols",     "nrows",    "xllcorner", "yllcorner", "xllcenter",
                                       "yllcenter", "cellsize", "dx",        "dy",        "nodata_value",
                                       "north:",    "south:",   "east:",     "west:",     "rows:",
                                       "cols:",     "null:",    NULL};
    const char *word = text->word;
    if (strncasecmp(word, "multiplier", strlen("multiplier")) == 0) {
        return job_fail(text->job, KNOLL_ERROR_INPUT,
                        "%s:%" PRId64 ": GDAL would ignore the multiplier; export the grid without one",
                        text->name, text->line);
    }
    bool is_value = text->values > 0 ||
                    (text->line != text->header_line &&
                     ((!isalpha((unsigned char)word[0]) && !text->is_list) || is_number(text, false)));
    if ((is_value || text->expects_number) && !is_number(text, is_value)) {
        for (int i = 0; i < text->length; i++) {
            text->word[i] = (unsigned char)word[i] < ' ' ? '?' : word[i];
        }
        return job_fail(text->job, KNOLL_ERROR_INPUT,
                        "%s:%" PRId64 ": '%.40s' is not a number that this grid can hold; write numbers such "
                        "as 1234.5 between spaces, and for a void the number that its header names",
                        text->name, text->line, word);
    }
    text->expects_number = !is_value && text_find(word, keys) >= 0;
    text->header_line = is_value ? text->header_line : text->line;
    text->values += is_value;
    return text->is_list || text->values <= (int64_t)text->width * text->height ||
           job_fail(text->job, KNOLL_ERROR_INPUT,
                    "%s:%" PRId64
                    ": has more values than its %d columns by %d rows; correct those, or remove "
                    "any spaces inside numbers",
                    text->name, text->line, text->width, text->height);
}

static bool take_letter(grid_text *text, char letter, char last) {
    letter = text->is_list && (letter == ',' || letter == ';') ? ' ' : letter;
    if (letter != ' ' && (letter < '\t' || letter > '\r') && letter != END_OF_FILE_MARK) {
        text->word[text->length] = letter;
        text->length += text->length < WORD_BYTES - 1;
        return true;
    }
    text->word[text->length] = '\0';
    bool is_sound = text->length == 0 || end_word(text);
    text->length = 0;
    text->line += letter == '\r' || (letter == '\n' && last != '\r');
    return is_sound;
}

static bool check_words(const gdal_api *api, grid_text *text, const char *gdal_name) {
    job *job = text->job;
    SCOPED char *piece = ALLOC(job, char, PIECE_BYTES);
    VSILFILE *stream = piece ? api->VSIFOpenL(gdal_name, "rb") : NULL;
    if (!stream) {
        return job_fail(job, KNOLL_ERROR_INPUT, "%s: could not be opened again", text->name);
    }
    char last = '\0';
    for (size_t size = 1; size > 0 && job_ok(job);) {
        size = api->VSIFReadL(piece, 1, PIECE_BYTES, stream);
        for (size_t i = 0; i < size && take_letter(text, piece[i], last); i++) {
            last = piece[i];
        }
    }
    api->VSIFCloseL(stream);
    return job_ok(job) && take_letter(text, ' ', last) &&
           (!text->comma_line || (text->has_sure_comma && !text->has_point) ||
            job_fail(job, KNOLL_ERROR_INPUT,
                     "%s:%" PRId64
                     ": the comma in '%s' may mark decimals or thousands; write numbers such as 1234.5",
                     text->name, text->comma_line, text->comma_word));
}

// The files that VRTs name, each once, as VRTs may name one another.
typedef struct source_list {
    const gdal_api *api;
    job *job;
    json_t *seen;
} source_list;

static bool check_dataset(const source_list *sources, GDALDatasetH dataset, const char *gdal_name,
                          const char *name, int depth) {
    const gdal_api *api = sources->api;
    int driver = text_find(api->GDALGetDriverShortName(api->GDALGetDatasetDriver(dataset)), drivers);
    if (driver >= 0 && driver != DRIVER_VRT) {
        GDALDataType type = api->GDALGetRasterDataType(api->GDALGetRasterBand(dataset, 1));
        grid_text text = {sources->job,
                          name,
                          driver == DRIVER_XYZ,
                          api->GDALGetRasterXSize(dataset),
                          api->GDALGetRasterYSize(dataset),
                          type == GDT_Int32 && driver != DRIVER_XYZ,
                          .line = 1};
        return check_words(api, &text, gdal_name);
    }
    char **files = driver == DRIVER_VRT && depth < DEEPEST_VRT ? api->GDALGetFileList(dataset) : NULL;
    for (char **file = files; file && *file && job_ok(sources->job); file++) {
        bool is_new = !json_object_get(sources->seen, *file) &&
                      json_object_set_new_nocheck(sources->seen, *file, json_null()) == 0;
        GDALDatasetH source = is_new ? api->GDALOpenEx(*file, GDAL_OF_RASTER, drivers, NULL, NULL) : NULL;
        if (source) {
            check_dataset(sources, source, *file, *file, depth + 1);
            api->GDALClose(source);
        }
    }
    api->CSLDestroy(files);
    return job_ok(sources->job);
}

bool ascii_grid_check(const gdal_api *api, const raster *file, GDALDatasetH dataset, const char *gdal_name) {
    json_auto_t *seen = json_object();
    return check_dataset(&(source_list){api, file->job, seen}, dataset, gdal_name, file->request.name, 0);
}
