/* Names for the rows of a factor, such as the ids of users. They are byte strings: "007" is not "7". */
#ifndef POLYAD_LABELS_H
#define POLYAD_LABELS_H

#include <polyad/status.h>

#define POLYAD_MAX_LABEL_BYTES 4096

/* Distinct labels, numbered from 0. Any threads may add and find labels at once. */
typedef struct polyad_labels polyad_labels;

/* Makes a table without labels. */
POLYAD_API polyad_status polyad_labels_create(polyad_labels **labels);

/* Frees the table and its texts. */
POLYAD_API void polyad_labels_destroy(polyad_labels *labels);

/* Stores a label's row, which for a new label is the next. A zero byte in it is an error. */
POLYAD_API polyad_status polyad_labels_add(polyad_labels *labels, const char *text, size_t length, int32_t *row);

/* A label's row, or -1 if it has none. */
POLYAD_API int32_t polyad_labels_find(const polyad_labels *labels, const char *text, size_t length);

/* How many labels there are, and so the next one's row. */
POLYAD_API int64_t polyad_labels_count(const polyad_labels *labels);

/* A row's label, ended by a zero byte. It lasts as long as `labels`. */
POLYAD_API const char *polyad_labels_text(const polyad_labels *labels, int64_t row);

/* Room for the field of a text of so many bytes. */
#define POLYAD_CSV_FIELD_BYTES(length) (2 * (length) + 4)

/*
 * Spells a text as a field of a CSV file, ended by a zero byte, and returns its length. It is quoted if need be. If a
 * spreadsheet would take it for a formula, an apostrophe is put before it.
 */
POLYAD_API size_t polyad_csv_field(const char *text, size_t length, char *field);

#endif
