/*
 * The fuzzing targets. An input is a byte of options and then a file, which for formats of several files holds them
 * all, with FUZZ_DIVIDER between them. The files are written to the current folder.
 */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <polyad/polyad.h>

#define FUZZ_DIVIDER "\f\f\f\f"

/* The bits of an input's first byte. */
enum {
    PURPOSE_BITS = 3,
    FOR_TENSOR = 0,
    FOR_EITHER = 1,
    FOR_PLACES = 2,
    FOR_ROWS = 3,
    ABSENT_IS_MISSING = 1 << 2,
    FIRST_CHOICE = 1 << 3, /* each target gives these its own meaning */
    SECOND_CHOICE = 1 << 4,
    HAS_HEADER = 1 << 5,
    FROM_ZERO = 1 << 6,
    BY_ROWS = 1 << 7
};

typedef void fuzz_keeper(const uint8_t *input, size_t count);

/* Formats that share a parser share a target. */
typedef struct fuzz_target {
    const char *name;
    void (*read)(polyad_context *context, uint8_t options, const uint8_t *file, size_t count);
    /* Has polyad's own writers make files, and passes each to `keep` as an input. */
    void (*sow)(polyad_context *context, fuzz_keeper *keep);
} fuzz_target;

/* Ended by one without a name. */
extern const fuzz_target fuzz_targets[];

/* Aborts if a reader breaks its contract: by a tensor that is not sound, or a message that does not name the file. */
void fuzz_run(const fuzz_target *target, polyad_context *context, const uint8_t *input, size_t count);

/* Aborts unless the claim holds. */
void require(bool holds, const char *claim);

void write_file(const char *path, const uint8_t *bytes, size_t count);
void check_message(polyad_status status);

/* In ratings.c. */
void read_fuzzed_ratings(polyad_context *context, uint8_t bits, const uint8_t *bytes, size_t count);
void sow_ratings(polyad_context *context, fuzz_keeper *keep);

/* In seeds.c. */
void keep_texts(fuzz_keeper *keep, const char *const *texts);
void sow_text(polyad_context *context, fuzz_keeper *keep);
void sow_binary(polyad_context *context, fuzz_keeper *keep);
void sow_archives(polyad_context *context, fuzz_keeper *keep);
void sow_tables(polyad_context *context, fuzz_keeper *keep);

#endif
