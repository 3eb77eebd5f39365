#include "tests/io/files.h"

#include <dirent.h>
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <zlib.h>

void write_bytes(const char *path, const void *bytes, size_t count)
{
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(bytes, 1, count, file), count);
    ck_assert_int_eq(fclose(file), 0);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

void write_gzip(const char *path, const void *bytes, size_t count)
{
    gzFile file = gzopen(path, "wb1");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(gzfwrite(bytes, 1, count, file), count);
    ck_assert_int_eq(gzclose(file), Z_OK);
}

void write_npy_bytes(const char *path, int version, const char *dictionary, int padding, const void *bytes,
                     size_t count)
{
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    uint32_t length = htole32((uint32_t)strlen(dictionary) + (uint32_t)padding + 1);
    fprintf(file, "\x93NUMPY%c%c", version, 0);
    fwrite(&length, version == 1 ? 2 : 4, 1, file);
    fprintf(file, "%s%*s\n", dictionary, padding, "");
    ck_assert_uint_eq(fwrite(bytes, 1, count, file), count);
    ck_assert_int_eq(fclose(file), 0);
}

void write_npy(const char *path, const char *shape, const double *values, int count)
{
    char dictionary[128];
    int length = snprintf(dictionary, sizeof dictionary, "{'descr': '=f8', 'fortran_order': True, 'shape': %s}", shape);
    write_npy_bytes(path, 1, dictionary, 128 - 11 - length, values, (size_t)count * sizeof *values);
}

char *read_file(const char *path, size_t *count)
{
    struct stat status;
    ck_assert_msg(stat(path, &status) == 0, "%s is missing", path);
    size_t size = (size_t)status.st_size;
    char *bytes = calloc(size + 1, 1);
    FILE *file = fopen(path, "rb");
    ck_assert(bytes && file);
    ck_assert_uint_eq(fread(bytes, 1, size, file), size);
    fclose(file);
    if (count)
        *count = size;
    return bytes;
}

void assert_file_holds(const char *path, const char *text)
{
    char *found = read_file(path, NULL);
    ck_assert_str_eq(found, text);
    free(found);
}

bool same_bytes(const char *path, const char *other_path)
{
    size_t count, other_count;
    char *bytes = read_file(path, &count), *other = read_file(other_path, &other_count);
    bool same = count == other_count && memcmp(bytes, other, count) == 0;
    free(bytes);
    free(other);
    return same;
}

int count_files(void)
{
    DIR *folder = opendir(".");
    ck_assert_ptr_nonnull(folder);
    int count = -2; /* . and .. */
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}
