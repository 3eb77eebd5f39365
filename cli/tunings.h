/* The thresholds that `polyad tune` has measured, in the user's cache. */
#ifndef CLI_TUNINGS_H
#define CLI_TUNINGS_H

#include <jansson.h>
#include <limits.h>
#include <polyad/als.h>
#include <polyad/cp.h>

enum {
    MAX_TUNINGS = 64
};

typedef struct tunings {
    polyad_cp_tuning cp[MAX_TUNINGS];
    polyad_als_tuning als[MAX_TUNINGS]; /* for the same devices; zeros where the cache has none */
    int count;
    char path[PATH_MAX]; /* empty if the user has no cache folder */
} tunings;

/* A file that is missing or damaged gives none: it is only a cache. */
void load_tunings(tunings *cached);

/* Point the options to what the cache holds. */
void use_cp_tunings(polyad_cp_options *options);
void use_als_tunings(polyad_als_options *options);

/* Replaces those for the same device, or else adds them. */
void add_tuning(tunings *cached, const polyad_cp_tuning *tuning, const polyad_als_tuning *als);

polyad_status save_tunings(const tunings *cached);

json_t *cp_tuning_json(const polyad_cp_tuning *tuning);
json_t *als_tuning_json(const polyad_als_tuning *tuning);

#endif
