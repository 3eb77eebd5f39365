/* Building and printing the object of --json. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <jansson.h>
#include <polyad/status.h>

/* A number that is not finite becomes null. */
json_t *json_finite(double value);
json_t *json_reals(const double *values, int64_t count);
json_t *json_integers(const int64_t *values, int count);

/* JSON is UTF-8, and a file name need not be. One that is not gets question marks for its bytes beyond ASCII. */
json_t *json_path(const char *path);

/* Takes two objects, and gives one with the keys of both. An object that is NULL means that memory ran out. */
json_t *join_json(json_t *object, json_t *more);

/* Joins two objects, prints the result and frees it. */
polyad_status print_json(json_t *object, json_t *more);

#endif
