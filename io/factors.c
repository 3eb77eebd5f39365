#include "io/factors.h"

#include "io/cells.h"
#include "io/output.h"
#include "io/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WEIGHTS = -1 /* in place of a mode */
};

typedef enum scheme {
    SPLATT,    /* mode1.mat, mode2.mat, ... and lambda.mat */
    PLANC_NTF, /* _mode0_P, _mode1_P, ... and _lambda_P, where P is the number of processes */
    PLANC_NMF  /* _W and _H */
} scheme;

/* The names of one model's files differ only between a stem and a tail. */
typedef struct family {
    scheme scheme;
    const char *stem;
    int stem_length;
    const char *tail;
} family;

static polyad_path member_of(const family *files, int mode)
{
    char middle[24] = "lambda";
    if (files->scheme == PLANC_NMF)
        snprintf(middle, sizeof middle, "%s", mode == 1 ? "H" : "W");
    else if (mode != WEIGHTS)
        snprintf(middle, sizeof middle, "mode%d", mode + (files->scheme == SPLATT));
    polyad_path path;
    snprintf(path.text, sizeof path.text, "%.*s%s%s", files->stem_length, files->stem, middle, files->tail);
    return path;
}

static bool exists(const family *files, int mode)
{
    return access(member_of(files, mode).text, F_OK) == 0;
}

/* Finds the family of which `path` is any member. */
static bool find_family(const char *path, family *files)
{
    const char *name = basename(path), *last = strrchr(name, '_'), *dot = strcasestr(name, ".mat");
    const char *end = path + strlen(path);
    for (const char *middle = name; *middle; middle++) {
        const family kinds[] = {{SPLATT, path, (int)(middle - path), dot},
                                {PLANC_NTF, path, (int)(middle - path), last},
                                {PLANC_NMF, path, (int)(middle - path), middle - 1 == last ? end : NULL}};
        for (const family *kind = kinds; kind <= kinds + PLANC_NMF; kind++)
            for (int mode = WEIGHTS; kind->tail && strchr("mlWH", *middle) && mode < POLYAD_MAX_ORDER; mode++)
                if (strcmp(member_of(kind, mode).text, path) == 0) {
                    *files = *kind;
                    return true;
                }
    }
    return false;
}

bool polyad_is_factor_file(const polyad_read_request *request)
{
    family files;
    if (request->purpose != POLYAD_FOR_MODEL && request->purpose != POLYAD_FOR_EITHER)
        return false;
    return find_family(request->input->name, &files) &&
           (request->purpose == POLYAD_FOR_MODEL || (exists(&files, 0) && exists(&files, 1)));
}

const char *polyad_first_factor_file(const char *path, polyad_path *room)
{
    static const char *const endings[] = {"/mode1.mat", ".mode1.mat", "_W"};
    struct stat status;
    if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISDIR(status.st_mode)))
        return path;
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        snprintf(room->text, sizeof room->text, "%s%s", path, endings[i]);
        if (access(room->text, F_OK) == 0)
            return room->text;
    }
    return path;
}

static polyad_status count_rows(polyad_input *input, int64_t *rows, int64_t *columns)
{
    if (polyad_input_starts_with(input, "MATLAB"))
        return polyad_input_fail(input, "it is a MATLAB file, expected SPLATT's rows of text");
    polyad_line line = {0};
    POLYAD_TRY(polyad_text_next_line(input, &line));
    *columns = line.fields;
    for (*rows = 0; line.fields; ++*rows) {
        if (line.fields != *columns)
            return polyad_text_fail(input, line.number, "found %d fields, expected %" PRId64 " as in the first row",
                                    line.fields, *columns);
        POLYAD_TRY(polyad_text_next_line(input, &line));
    }
    return *rows ? POLYAD_OK : polyad_input_fail(input, "it is empty, expected rows of numbers");
}

/* A file with its matrix's size. It stays open, and so unchanged, from being measured to being parsed. */
typedef struct member {
    polyad_path path;
    polyad_input input;
    int64_t rows, columns;
} member;

static polyad_status open_member(const family *files, int mode, member *opened)
{
    opened->path = member_of(files, mode);
    POLYAD_TRY(polyad_input_open(&opened->input, opened->path.text));
    return count_rows(&opened->input, &opened->rows, &opened->columns);
}

static polyad_status parse_member(member *opened, double *values)
{
    polyad_line line = {0};
    for (int64_t row = 0; row < opened->rows; row++) {
        POLYAD_TRY(polyad_text_next_line(&opened->input, &line));
        POLYAD_TRY(polyad_text_reals(&opened->input, &line, opened->columns, values + row * opened->columns));
    }
    return POLYAD_OK;
}

static polyad_status read_weights(const family *files, member *weights, const polyad_cp_model *model)
{
    if (files->scheme == PLANC_NMF || !exists(files, WEIGHTS))
        return POLYAD_OK;
    POLYAD_TRY(open_member(files, WEIGHTS, weights));
    if (weights->rows * weights->columns != model->rank)
        return polyad_input_fail(&weights->input, "it has %" PRId64 " weights, but the factors have rank %" PRId64,
                                 weights->rows * weights->columns, model->rank);
    return parse_member(weights, model->weights);
}

/* Up to the last file that is there, so that a gap is named. */
static int count_modes(const family *files)
{
    int order = 2;
    for (int n = order; files->scheme != PLANC_NMF && n < POLYAD_MAX_ORDER; n++)
        order = exists(files, n) ? n + 1 : order;
    return order;
}

static polyad_status read_members(const polyad_read_request *request, const family *files, member *members,
                                  polyad_tensor_file *file)
{
    polyad_cp_model outline = {.order = count_modes(files), .type = POLYAD_F64};
    for (int n = 0; n < outline.order; n++) {
        POLYAD_TRY(open_member(files, n, &members[n]));
        outline.shape[n] = members[n].rows;
        outline.rank = members[0].columns;
        if (members[n].columns != outline.rank)
            return polyad_input_fail(&members[n].input,
                                     "the factor of mode %d has rank %" PRId64 ", but %s has %" PRId64, n + 1,
                                     members[n].columns, members[0].path.text, outline.rank);
    }
    POLYAD_TRY(polyad_blame_input(request, polyad_make_model(file, &outline)));
    for (int n = 0; n < outline.order; n++)
        POLYAD_TRY(parse_member(&members[n], file->model->factors[n]));
    return read_weights(files, &members[outline.order], file->model);
}

static polyad_status read_factors(const polyad_read_request *request, polyad_tensor_file *file)
{
    family files;
    if (!find_family(request->input->name, &files))
        return polyad_input_fail(request->input,
                                 "expected a name such as mode1.mat, STEM.mode1.mat, OUT_W or OUT_mode0_4");
    member *members;
    POLYAD_TRY(polyad_allocate(&members, POLYAD_MAX_ORDER + 1, sizeof *members, "a model's files"));
    polyad_status status = read_members(request, &files, members, file);
    for (int n = 0; n <= POLYAD_MAX_ORDER; n++)
        polyad_input_close(&members[n].input);
    polyad_free(members);
    return status;
}

static polyad_status put_member(polyad_output *output, const void *content)
{
    const polyad_cp_model *model = content;
    int n = output->index;
    if (n == model->order)
        polyad_put_rows(output, model->weights, POLYAD_F64, model->rank, 1);
    else
        polyad_put_rows(output, model->factors[n], model->type, model->shape[n], model->rank);
    return POLYAD_OK;
}

/* The path is that of the first file, a folder, or a stem. */
static polyad_status write_factors(const polyad_write_request *request)
{
    const polyad_cp_model *model = request->model;
    polyad_path stem, paths[POLYAD_MAX_ORDER + 1];
    const char *names[POLYAD_MAX_ORDER + 1];
    family files;
    if (!find_family(request->path, &files) || files.scheme != SPLATT) {
        snprintf(stem.text, sizeof stem.text, "%s%s", request->path, polyad_has_ending(request->path, "/") ? "" : ".");
        files = (family){SPLATT, stem.text, (int)strlen(stem.text), ".mat"};
    }
    if (count_modes(&files) > model->order)
        return polyad_fail(POLYAD_ERROR_FILE, "cannot write %s: the earlier %s would be taken for a part of the model",
                           request->path, member_of(&files, count_modes(&files) - 1).text);
    for (int n = 0; n <= model->order; n++) {
        paths[n] = member_of(&files, n < model->order ? n : WEIGHTS);
        names[n] = paths[n].text;
    }
    return polyad_output_write_all(names, model->order + 1, put_member, model);
}

const polyad_format polyad_factors_format = {.name = "factors",
                                             .model_endings = "mode1.mat /",
                                             .read = read_factors,
                                             .write_model = write_factors,
                                             .needs_a_path = true};
