#include "cli/command.h"
#include "cli/common.h"
#include "cli/report.h"
#include "cli/tunings.h"

#include <inttypes.h>
#include <string.h>

static bool is_wanted(const polyad_device_info *device)
{
    if (device->problem[0] || (common.gpus && !(common.gpus >> (device->number - 1) & 1)))
        return false;
    if (common.device == POLYAD_DEVICE_AUTO || common.device == POLYAD_DEVICE_ALL)
        return device->kind == POLYAD_DEVICE_CPU || !device->is_processor;
    return (int)device->kind == common.device;
}

static polyad_status tune_device(const polyad_device_info *device, polyad_cp_tuning *tuning)
{
    note("timing %s", device->name);
    polyad_context *context = NULL;
    POLYAD_TRY(create_context_on(device, &context));
    polyad_status status = polyad_cp_tune(context, tuning);
    polyad_context_destroy(context);
    if (status == POLYAD_OK && !common.json)
        printf(LABEL "%s: reuse below alpha %.3g, split above %.3g; LU up to rank %" PRId64 "\n",
               polyad_device_name(tuning->device), tuning->name, tuning->reuse_below, tuning->split_above,
               tuning->lu_up_to_rank);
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
        POLYAD_TRY(tune_device(&devices[i], &tuning));
        json_array_append_new(results, tuning_json(&tuning));
        add_tuning(&cached, &tuning);
        POLYAD_TRY(save_tunings(&cached));
    }
    note("kept in %s", cached.path);
    return POLYAD_OK;
}

static polyad_status run(polyad_context *context, char *const *operands)
{
    (void)operands;
    json_t *results = json_array();
    polyad_status status = tune_all(context, results);
    if (status == POLYAD_OK && common.json)
        status = print_json(json_pack("{sO}", "cp", results), json_object());
    json_decref(results);
    return status;
}

const command tune_command = {
    .name = "tune",
    .summary = "measure the thresholds of the automatic choices",
    .description =
        "Times CP's schedules and inverses on the CPU and each GPU, or on --device, and keeps the thresholds\n"
        "in $XDG_CACHE_HOME/polyad/tuning.json, where polyad cp finds them. Delete it to get the defaults back.\n",
    .examples = "  polyad tune\n"
                "  polyad tune --device cuda --gpus 2\n",
    .options = {device_options, json_options, general_options},
    .run = run,
};
