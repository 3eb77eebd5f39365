#include "cli/tunings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

json_t *cp_tuning_json(const polyad_cp_tuning *tuning)
{
    return json_pack("{ss ss sf sf sI}", "device", polyad_device_name(tuning->device), "name", tuning->name,
                     "reuse_below", tuning->reuse_below, "split_above", tuning->split_above, "lu_up_to_rank",
                     (json_int_t)tuning->lu_up_to_rank);
}

json_t *als_tuning_json(const polyad_als_tuning *tuning)
{
    return json_pack("{ss ss ss si sI}", "device", polyad_device_name(tuning->device), "name", tuning->name, "exact",
                     polyad_als_variant_name(tuning->exact), "group_size", tuning->group_size, "cg_from_rank",
                     (json_int_t)tuning->cg_from_rank);
}

static polyad_als_tuning find_als_tuning(const json_t *list, const polyad_cp_tuning *like)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        polyad_als_tuning tuning = {.device = like->device};
        const char *device = NULL;
        const char *name = NULL;
        const char *exact = NULL;
        json_int_t rank = 0;
        if (json_unpack(json_array_get(list, i), "{ss ss ss si sI}", "device", &device, "name", &name, "exact", &exact,
                        "group_size", &tuning.group_size, "cg_from_rank", &rank) != 0 ||
            strcmp(device, polyad_device_name(like->device)) != 0 || strcmp(name, like->name) != 0)
            continue;
        for (polyad_als_variant variant = 0; variant < POLYAD_ALS_VARIANTS; variant++)
            tuning.exact = strcmp(polyad_als_variant_name(variant), exact) == 0 ? variant : tuning.exact;
        memcpy(tuning.name, like->name, sizeof tuning.name);
        tuning.cg_from_rank = rank;
        return tuning;
    }
    return (polyad_als_tuning){0};
}

static void load_tuning(tunings *cached, json_t *entry, const json_t *als_list)
{
    polyad_cp_tuning tuning = {0};
    const char *device = NULL;
    const char *name = NULL;
    json_int_t rank = 0;
    if (json_unpack(entry, "{ss ss sF sF sI}", "device", &device, "name", &name, "reuse_below", &tuning.reuse_below,
                    "split_above", &tuning.split_above, "lu_up_to_rank", &rank) != 0)
        return;
    while (tuning.device < POLYAD_DEVICE_ALL && strcmp(polyad_device_name(tuning.device), device) != 0)
        tuning.device++;
    snprintf(tuning.name, sizeof tuning.name, "%s", name);
    tuning.lu_up_to_rank = rank;
    polyad_als_tuning als = find_als_tuning(als_list, &tuning);
    if (tuning.device < POLYAD_DEVICE_ALL)
        add_tuning(cached, &tuning, &als);
}

void load_tunings(tunings *cached)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    *cached = (tunings){0};
    if (cache && *cache == '/')
        snprintf(cached->path, sizeof cached->path, "%s/polyad/tuning.json", cache);
    else if (home && *home == '/')
        snprintf(cached->path, sizeof cached->path, "%s/.cache/polyad/tuning.json", home);
    json_t *root = json_load_file(cached->path, 0, NULL);
    const json_t *list = json_object_get(root, "cp");
    for (size_t i = 0; i < json_array_size(list); i++)
        load_tuning(cached, json_array_get(list, i), json_object_get(root, "als"));
    json_decref(root);
}

static const tunings *tunings_for_run(void)
{
    static tunings cached;
    load_tunings(&cached);
    return &cached;
}

void use_cp_tunings(polyad_cp_options *options)
{
    const tunings *cached = tunings_for_run();
    options->tunings = cached->cp;
    options->tuning_count = cached->count;
}

void use_als_tunings(polyad_als_options *options)
{
    const tunings *cached = tunings_for_run();
    options->tunings = cached->als;
    options->tuning_count = cached->count;
}

void add_tuning(tunings *cached, const polyad_cp_tuning *tuning, const polyad_als_tuning *als)
{
    int place = 0;
    while (place < cached->count && place < MAX_TUNINGS - 1 &&
           (cached->cp[place].device != tuning->device || strcmp(cached->cp[place].name, tuning->name) != 0))
        place++;
    cached->cp[place] = *tuning;
    cached->als[place] = *als;
    cached->count += place == cached->count;
}

/* A folder that cannot be made shows when the file is written. */
static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

polyad_status save_tunings(const tunings *cached)
{
    if (!cached->path[0])
        return polyad_fail(POLYAD_ERROR_FILE, "there is no cache folder to keep the tuning in: set XDG_CACHE_HOME");
    json_t *list = json_array();
    json_t *als_list = json_array();
    for (int i = 0; i < cached->count; i++) {
        json_array_append_new(list, cp_tuning_json(&cached->cp[i]));
        if (cached->als[i].exact != POLYAD_ALS_AUTO)
            json_array_append_new(als_list, als_tuning_json(&cached->als[i]));
    }
    json_t *root = json_pack("{so so}", "cp", list, "als", als_list);
    char temporary[PATH_MAX + 32];
    snprintf(temporary, sizeof temporary, "%s.%ld", cached->path, (long)getpid());
    make_folders(temporary);
    polyad_status status = POLYAD_OK;
    if (json_dump_file(root, temporary, JSON_INDENT(2)) != 0 || rename(temporary, cached->path) != 0) {
        status = polyad_fail(POLYAD_ERROR_FILE, "cannot write %s: %s", cached->path, strerror(errno));
        unlink(temporary);
    }
    json_decref(root);
    return status;
}
