/* Files for tests, in the test's own folder. */
#ifndef TESTS_IO_FILES_H
#define TESTS_IO_FILES_H

#include "tests/support.h"

void write_bytes(const char *path, const void *bytes, size_t count);
void write_text(const char *path, const char *text);
void write_gzip(const char *path, const void *bytes, size_t count);

/* Writes a .npy file of this version, whose header is `dictionary` and `padding` spaces. */
void write_npy_bytes(const char *path, int version, const char *dictionary, int padding, const void *bytes,
                     size_t count);

/* Writes doubles as a .npy file in Fortran order. `shape` is Python's, such as "(2, 3)". */
void write_npy(const char *path, const char *shape, const double *values, int count);

/* The whole file and a zero byte, to be freed. `count` may be NULL. */
char *read_file(const char *path, size_t *count);

void assert_file_holds(const char *path, const char *text);
bool same_bytes(const char *path, const char *other_path);

/* The names in the current folder, hidden ones too. */
int count_files(void);

#endif
