/* First inputs for the fuzzers: small files from polyad's own writers, and from here what those never write. */
#include "io/npy.h"
#include "tests/fuzz/targets.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <zip.h>

typedef struct seed {
    uint8_t bytes[4096];
    size_t count;
} seed;

static const double values[] = {1, -2.5, 0, 4e-300, NAN, 6};
static const int64_t rows[] = {0, 1, 1}, columns[] = {2, 0, 1};
static double weights[] = {2, 1}, factor[] = {1, 2, 3, 4, 5, 6};

static const polyad_tensor tensors[] = {
    {.order = 2, .shape = {2, 3}, .values = values, .storage = POLYAD_DENSE_C},
    {.order = 3, .shape = {2, 1, 2}, .values = values, .storage = POLYAD_DENSE_FORTRAN},
    {.order = 2, .shape = {2, 3}, .entries = 3, .indices = {rows, columns}, .index_type = POLYAD_I64, .values = values},
    {.order = 3,
     .shape = {2, 3, 4},
     .entries = 3,
     .indices = {rows, columns, rows},
     .index_type = POLYAD_I64,
     .values = values},
};

static const polyad_cp_model model = {
    .order = 2, .shape = {2, 3}, .rank = 2, .weights = weights, .factors = {factor, factor}};

static void add_bytes(seed *s, const void *bytes, size_t count)
{
    require(s->count + count <= sizeof s->bytes, "a seed is small");
    memcpy(s->bytes + s->count, bytes, count);
    s->count += count;
}

static void add_text(seed *s, const char *text)
{
    add_bytes(s, text, strlen(text));
}

static void add_file(seed *s, const char *path)
{
    FILE *file = fopen(path, "rb");
    require(file, "a seed was written");
    s->count += fread(s->bytes + s->count, 1, sizeof s->bytes - s->count, file);
    fclose(file);
}

static void add_members(seed *s, const char *path)
{
    zip_t *zip = zip_open(path, ZIP_RDONLY, NULL);
    for (zip_uint64_t i = 0; (zip_int64_t)i < zip_get_num_entries(zip, 0); i++) {
        zip_file_t *member = zip_fopen_index(zip, i, 0);
        add_text(s, zip_get_name(zip, i, 0));
        add_text(s, "\n");
        s->count += (size_t)zip_fread(member, s->bytes + s->count, sizeof s->bytes - s->count);
        add_text(s, FUZZ_DIVIDER);
        zip_fclose(member);
    }
    zip_discard(zip);
}

/* Once for each purpose. */
static void keep_all(fuzz_keeper *keep, seed s, int bits)
{
    for (int purpose = 0; purpose <= PURPOSE_BITS; purpose++) {
        s.bytes[0] = (uint8_t)(bits | purpose);
        keep(s.bytes, s.count);
    }
}

void keep_texts(fuzz_keeper *keep, const char *const *texts)
{
    for (; *texts; texts++) {
        seed s = {.count = 1};
        add_text(&s, *texts);
        keep_all(keep, s, 0);
    }
}

static void keep_written(fuzz_keeper *keep, const char *format)
{
    seed s = {.count = 1};
    bool is_archive = strcmp(format, "npz") == 0;
    add_file(&s, "seed.bin");
    if (strcmp(format, "planc") == 0) {
        add_text(&s, FUZZ_DIVIDER);
        add_file(&s, "seed.info");
    }
    keep_all(keep, s, is_archive ? FIRST_CHOICE : 0);
    if (!is_archive)
        return;
    s.count = 1;
    add_members(&s, "seed.bin");
    keep_all(keep, s, 0);
}

/* Whatever each format can hold of the tensors and the model, with labels and without. */
static void sow_formats(polyad_context *context, fuzz_keeper *keep, const char *const *formats)
{
    polyad_tensor_labels labels = {0};
    int32_t row;
    require(polyad_labels_create(&labels.modes[0]) == POLYAD_OK &&
                polyad_labels_add(labels.modes[0], "a", 1, &row) == POLYAD_OK &&
                polyad_labels_add(labels.modes[0], "=b", 2, &row) == POLYAD_OK,
            "labels can be made");
    for (; *formats; formats++)
        for (int labelled = 0; labelled < 2; labelled++) {
            polyad_write_options options = {.format = *formats, .labels = labelled ? &labels : NULL};
            for (size_t t = 0; t < sizeof tensors / sizeof *tensors; t++)
                if (polyad_tensor_write(context, "seed.bin", &tensors[t], &options, NULL) == POLYAD_OK)
                    keep_written(keep, *formats);
            if (polyad_cp_model_export("seed.bin", &model, &options, NULL) == POLYAD_OK)
                keep_written(keep, *formats);
        }
    polyad_labels_destroy(labels.modes[0]);
}

void sow_text(polyad_context *context, fuzz_keeper *keep)
{
    sow_formats(context, keep, (const char *[]){"frostt", "toolbox", "matrix-market", NULL});
    keep_texts(keep,
               (const char *[]){"# places\r\n2 2\n2 3\n1 1 nan\n2 3 1e5", "// rows\nfacmatrix\n2\n2 2\n1 2\n3 inf\n",
                                "sptensor indices-start-at-zero\n2\n2 3\n1\n0 0 1\n",
                                "%%MatrixMarket matrix coordinate complex hermitian\n2 2 2\n1 1 1 0\n2 1 2 3\n",
                                "%%MatrixMarket matrix coordinate pattern symmetric\n%\n3 3 2\n1 2\n3 1\n",
                                "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n2\n2\n", NULL});
    require(polyad_cp_model_export("seed.mode1.mat", &model, NULL, NULL) == POLYAD_OK, "factors can be written");
    seed s = {.count = 1};
    for (const char *const *path = (const char *[]){"seed.mode1.mat", "seed.mode2.mat", "seed.lambda.mat", NULL}; *path;
         path++) {
        add_text(&s, s.count > 1 ? FUZZ_DIVIDER : "");
        add_file(&s, *path);
    }
    keep_all(keep, s, FIRST_CHOICE);
}

void sow_binary(polyad_context *context, fuzz_keeper *keep)
{
    sow_formats(context, keep, (const char *[]){"npy", "splatt", "blco", "genten", "planc", "matlab", NULL});
}

/* A member of one-byte integers, or of one string. The shape ends with a 0. */
static void add_member(seed *s, const char *name, const int64_t *shape, const char *elements)
{
    int dimensions = 0;
    size_t count = 1;
    for (; shape && shape[dimensions]; dimensions++)
        count *= (size_t)shape[dimensions];
    char header[POLYAD_NPY_HEADER_BYTES];
    add_text(s, name);
    add_text(s, ".npy\n");
    add_bytes(s, header,
              polyad_npy_format_header_of(shape ? 'i' : 'S', shape ? 1 : strlen(elements), dimensions, shape, header));
    add_bytes(s, elements, shape ? count : strlen(elements));
    add_text(s, FUZZ_DIVIDER);
}

void sow_archives(polyad_context *context, fuzz_keeper *keep)
{
    sow_formats(context, keep, (const char *[]){"npz", NULL});
    static const struct {
        const char *kind;
        int64_t data_shape[4];
    } kinds[] = {{"csr", {2}}, {"csc", {2}}, {"bsr", {2, 1, 1}}, {"dia", {2, 2}}};
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        const int64_t two[] = {2, 0}, three[] = {3, 0};
        seed s = {.count = 1};
        add_member(&s, "format", NULL, kinds[k].kind);
        add_member(&s, "shape", two, "\2\2");
        add_member(&s, "data", kinds[k].data_shape, "\1\2\3\4");
        add_member(&s, "indptr", three, "\0\1\2");
        add_member(&s, "indices", two, "\1\0");
        add_member(&s, "offsets", two, "\0\377");
        keep_all(keep, s, 0);
    }
}

void sow_tables(polyad_context *context, fuzz_keeper *keep)
{
    sow_formats(context, keep, (const char *[]){"table", "csv", NULL});
    keep_texts(keep, (const char *[]){"\xef\xbb\xbfTitle;;\r\n\r\n;x;y\r\n\"a\";1,5;NA\r\nb;2;1.234\r\n",
                                      "who|where|count\na|1|2\na|3|4\n", ",0,1\n0,1.5,2\n1,3,inf\n", "a\t1\n'=b\t3\n",
                                      "0.5 1e3\n# more\n-2 3\n", NULL});
}
