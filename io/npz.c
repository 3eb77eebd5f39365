#include "io/npz.h"

#include "io/replace.h"
#include "io/zip_draft.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIXED_TIME = 12 << 11,    /* noon, which every time zone has, */
    FIXED_DATE = 1 << 5 | 2,  /* on 2 January 1980 */
    MAX_DEFLATE_RATIO = 1032, /* the most that the method can achieve */
};

typedef struct member_name {
    char text[256 + sizeof ".npy"];
} member_name;

static member_name member_for(const char *name)
{
    member_name member;
    snprintf(member.text, sizeof member.text, "%s.npy", name);
    return member;
}

static polyad_status zip_failure(polyad_status status, int code)
{
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    polyad_fail(status, "%s", zip_error_strerror(&error));
    zip_error_fini(&error);
    return status;
}

/* libzip closes the file that it is given, so it gets one of its own. */
static zip_source_t *source_from_file(zip_t *zip, FILE *file)
{
    int descriptor = dup(fileno(file));
    FILE *copy = descriptor >= 0 && lseek(descriptor, 0, SEEK_SET) == 0 ? fdopen(descriptor, "rb") : NULL;
    zip_source_t *source = copy ? zip_source_filep(zip, copy, 0, -1) : NULL;
    if (!copy)
        zip_error_set(zip_get_error(zip), ZIP_ER_OPEN, errno);
    if (!copy && descriptor >= 0)
        close(descriptor);
    if (copy && !source)
        fclose(copy);
    return source;
}

static size_t format_header(const polyad_npz_item *item, char *header)
{
    if (item->type != POLYAD_BYTE)
        return polyad_npy_format_header(item->type, item->dimensions, item->shape, header);
    int last = item->dimensions - 1;
    return polyad_npy_format_header_of('S', (size_t)item->shape[last], last, item->shape, header);
}

/* The archive reads `header` and the elements only when it is closed. */
static bool add_item(zip_t *zip, const polyad_npz_item *item, FILE *file, char *header)
{
    zip_buffer_fragment_t fragments[] = {
        {(zip_uint8_t *)header, format_header(item, header)},
        {(zip_uint8_t *)item->elements, polyad_type_size(item->type)},
    };
    for (int d = 0; d < item->dimensions; d++)
        fragments[1].length *= (zip_uint64_t)item->shape[d];
    zip_source_t *source = file ? source_from_file(zip, file) : zip_source_buffer_fragment(zip, fragments, 2, 0);
    zip_int64_t index = source ? zip_file_add(zip, member_for(item->name).text, source, 0) : -1;
    if (index < 0) {
        zip_source_free(source);
        return false;
    }
    return zip_set_file_compression(zip, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0 &&
           zip_file_set_dostime(zip, (zip_uint64_t)index, FIXED_TIME, FIXED_DATE, 0) == 0;
}

struct members {
    const polyad_npz_item *items;
    FILE *const *files;
};

static polyad_status write_archive(const char *draft, const void *content)
{
    const polyad_npz_item *items = ((const struct members *)content)->items;
    FILE *const *files = ((const struct members *)content)->files;
    size_t count = 1;
    while (*items[count].name)
        count++;
    polyad_zip_draft *sink;
    POLYAD_TRY(polyad_allocate(&sink, 1, sizeof *sink + count * POLYAD_NPY_HEADER_BYTES, "an archive"));
    sink->path = draft;
    char *headers = (char *)(sink + 1);
    zip_t *zip = polyad_zip_draft_open(sink);
    polyad_status status = zip ? POLYAD_OK : zip_failure(POLYAD_ERROR_FILE, zip_error_code_zip(&sink->error));
    size_t added = 0;
    while (zip && added < count &&
           add_item(zip, &items[added], files ? files[added] : NULL, headers + added * POLYAD_NPY_HEADER_BYTES))
        added++;
    if (zip && (added < count || zip_close(zip) != 0)) {
        status = polyad_fail(POLYAD_ERROR_FILE, "%s", zip_strerror(zip));
        zip_discard(zip);
    }
    polyad_free(sink);
    return status;
}

polyad_status polyad_npz_write(const char *path, const polyad_npz_item *items)
{
    return polyad_npz_write_from(path, items, NULL);
}

polyad_status polyad_npz_write_from(const char *path, const polyad_npz_item *items, FILE *const *files)
{
    return polyad_replace_file(path, write_archive, &(struct members){items, files});
}

polyad_status polyad_npz_open(polyad_npz *archive, const char *path)
{
    return polyad_npz_open_as(archive, path, path);
}

polyad_status polyad_npz_open_as(polyad_npz *archive, const char *path, const char *name)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return polyad_fail(POLYAD_ERROR_FILE, "cannot read %s: %s", name, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return polyad_fail(POLYAD_ERROR_FILE, "cannot read %s: a .npz archive must be a regular file", name);
    int code;
    *archive = (polyad_npz){.path = name, .zip = zip_open(path, ZIP_RDONLY, &code), .file_bytes = status.st_size};
    if (archive->zip)
        return POLYAD_OK;
    if (code == ZIP_ER_NOZIP)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s is not a NumPy .npz archive, or is cut off", name);
    polyad_status failure = zip_failure(code == ZIP_ER_OPEN ? POLYAD_ERROR_FILE : POLYAD_ERROR_INPUT, code);
    return polyad_fail(failure, "cannot read %s: %s", name, polyad_error_message());
}

void polyad_npz_close(polyad_npz *archive)
{
    zip_discard(archive->zip);
    archive->zip = NULL;
}

bool polyad_npz_has(const polyad_npz *archive, const char *name)
{
    return zip_name_locate(archive->zip, member_for(name).text, 0) >= 0;
}

static polyad_status read_bytes(void *stream, void *bytes, int64_t count)
{
    zip_int64_t got = zip_fread(stream, bytes, (zip_uint64_t)count);
    if (got != count)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s", got < 0 ? zip_file_strerror(stream) : "it is cut off");
    return POLYAD_OK;
}

/* Finish the source even if this fails. */
static polyad_status open_array(const polyad_npz *archive, const char *name, polyad_npy_source *source)
{
    *source = (polyad_npy_source){.read = read_bytes};
    zip_stat_t member;
    if (zip_stat(archive->zip, member_for(name).text, 0, &member) == 0)
        source->stream = zip_fopen_index(archive->zip, member.index, 0);
    if (!source->stream)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s", zip_strerror(archive->zip));
    if (member.size / (member.comp_method == ZIP_CM_STORE ? 1 : MAX_DEFLATE_RATIO) > (uint64_t)archive->file_bytes)
        return polyad_fail(POLYAD_ERROR_INPUT, "it declares more bytes than the file can hold");
    source->bytes = (int64_t)member.size;
    return POLYAD_OK;
}

/* Opens an array and reads its header. */
static polyad_status begin_array(const polyad_npz *archive, const char *name, polyad_npy_source *source,
                                 polyad_npy_array *array)
{
    POLYAD_TRY(open_array(archive, name, source));
    return polyad_npy_read_header(source, array);
}

static polyad_status finish_array(const polyad_npz *archive, const char *name, const polyad_npy_source *source,
                                  polyad_status status)
{
    if (source->stream)
        zip_fclose(source->stream);
    if (status != POLYAD_OK)
        return polyad_fail(status, "%s, array %s: %s", archive->path, name, polyad_error_message());
    return POLYAD_OK;
}

polyad_status polyad_npz_describe(const polyad_npz *archive, const char *name, polyad_npy_array *array)
{
    polyad_npy_source source;
    return finish_array(archive, name, &source, begin_array(archive, name, &source, array));
}

polyad_status polyad_npz_describe_any(const polyad_npz *archive, const char *name, polyad_npy_array *array)
{
    polyad_npy_source source;
    polyad_status status = open_array(archive, name, &source);
    if (status == POLYAD_OK)
        status = polyad_npy_read_string_header(&source, array);
    return finish_array(archive, name, &source, status);
}

/* libzip compares the checksum only on meeting the end. */
static polyad_status check_end(const polyad_npy_source *source)
{
    char extra;
    if (zip_fread(source->stream, &extra, 1) != 0)
        return polyad_fail(POLYAD_ERROR_INPUT, "it is damaged: its length or checksum is wrong");
    return POLYAD_OK;
}

static polyad_status read_elements(const polyad_npy_source *source, const polyad_npy_array *array, int64_t count,
                                   polyad_type type, void *elements)
{
    if (array->elements != count)
        return polyad_fail(POLYAD_ERROR_INPUT, "it has %" PRId64 " elements, expected %" PRId64, array->elements,
                           count);
    POLYAD_TRY(polyad_npy_read_elements(source, array, type, elements));
    return check_end(source);
}

polyad_status polyad_npz_read(const polyad_npz *archive, const char *name, int64_t count, polyad_type type,
                              void *elements)
{
    polyad_npy_source source;
    polyad_npy_array array = {0};
    polyad_status status = begin_array(archive, name, &source, &array);
    if (status == POLYAD_OK)
        status = read_elements(&source, &array, count, type, elements);
    return finish_array(archive, name, &source, status);
}

polyad_status polyad_npz_check_version(const polyad_npz *archive, int64_t version)
{
    double found = (double)version;
    if (polyad_npz_has(archive, "format_version"))
        POLYAD_TRY(polyad_npz_read(archive, "format_version", 1, POLYAD_F64, &found));
    if (found != (double)version)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s has format_version %g, but polyad %s reads only version %" PRId64,
                           archive->path, found, polyad_version(), version);
    return POLYAD_OK;
}

static polyad_status read_by(const polyad_npz *archive, const char *name, polyad_npy_source *source,
                             polyad_npz_reader *read, void *argument)
{
    polyad_npy_array array;
    POLYAD_TRY(open_array(archive, name, source));
    POLYAD_TRY(polyad_npy_read_string_header(source, &array));
    POLYAD_TRY(read(argument, &array, source));
    return check_end(source);
}

polyad_status polyad_npz_read_by(const polyad_npz *archive, const char *name, polyad_npz_reader *read, void *argument)
{
    polyad_npy_source source;
    return finish_array(archive, name, &source, read_by(archive, name, &source, read, argument));
}

typedef struct raw_array {
    polyad_npy_array *array;
    void *elements;
} raw_array;

static polyad_status read_raw(void *argument, const polyad_npy_array *array, const polyad_npy_source *source)
{
    raw_array *raw = argument;
    *raw->array = *array;
    POLYAD_TRY(polyad_allocate(&raw->elements, array->elements, (size_t)array->element_bytes, "it"));
    return source->read(source->stream, raw->elements, array->elements * array->element_bytes);
}

polyad_status polyad_npz_read_raw(const polyad_npz *archive, const char *name, polyad_npy_array *array, void **elements)
{
    raw_array raw = {.array = array};
    polyad_status status = polyad_npz_read_by(archive, name, read_raw, &raw);
    if (status != POLYAD_OK)
        polyad_free(raw.elements);
    *elements = status == POLYAD_OK ? raw.elements : NULL;
    return status;
}
