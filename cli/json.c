#include "cli/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *json_finite(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_reals(const double *values, int64_t count)
{
    json_t *array = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(array, json_finite(values[i]));
    return array;
}

json_t *json_integers(const int64_t *values, int count)
{
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(array, json_integer(values[i]));
    return array;
}

json_t *json_path(const char *path)
{
    json_t *string = json_string(path);
    char *copy = string ? NULL : strdup(path);
    if (!copy)
        return string;
    for (char *c = copy; *c; c++)
        if ((unsigned char)*c > 0x7f)
            *c = '?';
    string = json_string(copy);
    free(copy);
    return string;
}

json_t *join_json(json_t *object, json_t *more)
{
    if (json_object_update_new(object, more) == 0)
        return object;
    json_decref(object);
    return NULL;
}

polyad_status print_json(json_t *object, json_t *more)
{
    json_t *joined = join_json(object, more);
    char *text = json_dumps(joined, 0);
    json_decref(joined);
    if (!text)
        return polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory for the JSON report");
    puts(text);
    free(text);
    return POLYAD_OK;
}
