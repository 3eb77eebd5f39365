#include "cli/command.h"
#include "cli/common.h"
#include "cli/report.h"
#include "cli/tunings.h"

#include <inttypes.h>
#include <string.h>

static bool is_wanted(const polyad_device_info *device)
{
    bool is_other_gpu = device->kind != POLYAD_DEVICE_CPU && common.gpus && !(common.gpus >> (device->number - 1) & 1);
    if (device->problem[0] || is_other_gpu)
        return false;
    if (common.device == POLYAD_DEVICE_AUTO || common.device == POLYAD_DEVICE_ALL)
        return device->kind == POLYAD_DEVICE_CPU || !device->is_processor;
    return (int)device->kind == common.device;
}

static void print_tunings(const polyad_cp_tuning *tuning, const polyad_als_tuning *als)
{
    printf(LABEL "%s: reuse below alpha %.3g, split above %.3g; LU up to rank %" PRId64 "\n",
           polyad_device_name(tuning->device), tuning->name, tuning->reuse_below, tuning->split_above,
           tuning->lu_up_to_rank);
    printf(LABEL "ALS: %s", "", polyad_als_variant_name(als->exact));
    if (als->group_size)
        printf(" in groups of %d", als->group_size);
    printf("; cg from rank %" PRId64 "\n", als->cg_from_rank);
}

static polyad_status tune_device(const polyad_device_info *device, polyad_cp_tuning *tuning, polyad_als_tuning *als)
{
    note("timing %s", device->name);
    polyad_context *context = NULL;
    POLYAD_TRY(create_context_on(device, &context));
    polyad_status status = polyad_cp_tune(context, tuning);
    if (status == POLYAD_OK)
        status = polyad_als_tune(context, als);
    polyad_context_destroy(context);
    if (status == POLYAD_OK && !common.json)
        print_tunings(tuning, als);
    return status;
}

static polyad_status tune_all(const polyad_context *context, json_t *results)
{
    static tunings cached;
    load_tunings(&cached);
    polyad_device_info devices[MAX_DEVICES];
    int count = polyad_context_devices(context, devices, MAX_DEVICES);
    for (int i = 0; i < count; i++) {
        bool is_twin = i > 0 && is_wanted(&devices[i - 1]) && strcmp(devices[i].name, devices[i - 1].name) == 0;
        if (!is_wanted(&devices[i]) || is_twin)
            continue;
        polyad_cp_tuning tuning;
        polyad_als_tuning als;
        POLYAD_TRY(tune_device(&devices[i], &tuning, &als));
        json_array_append_new(json_object_get(results, "cp"), cp_tuning_json(&tuning));
        json_array_append_new(json_object_get(results, "als"), als_tuning_json(&als));
        add_tuning(&cached, &tuning, &als);
        POLYAD_TRY(save_tunings(&cached));
    }
    note("kept in %s", cached.path);
    return POLYAD_OK;
}

static polyad_status run(polyad_context *context, char *const *operands)
{
    (void)operands;
    json_t *results = json_pack("{s[] s[]}", "cp", "als");
    polyad_status status = tune_all(context, results);
    if (status == POLYAD_OK && common.json)
        status = print_json(json_incref(results), json_object());
    json_decref(results);
    return status;
}

const command tune_command = {
    .name = "tune",
    .summary = "measure the thresholds of the automatic choices",
    .description =
        "Times CP's schedules and inverses and ALS's variants on the CPU and each GPU, or on --device, and keeps\n"
        "the thresholds in $XDG_CACHE_HOME/polyad/tuning.json, where polyad cp and polyad als find them. Delete it\n"
        "to get the defaults back.\n",
    .examples = "  polyad tune\n"
                "  polyad tune --device cuda --gpus 2\n",
    .options = {device_options, json_options, general_options},
    .run = run,
};
