#include "cli/command.h"
#include "cli/common.h"
#include "cli/report.h"

static bool checks;

static const command_option devices_options[] = {
    {"check", NULL, "run every codelet on every usable device against plain loops", .flag = &checks},
    {0},
};

static void add_result(void *results, const polyad_check_result *result)
{
    bool passed = result->error <= 1;
    json_array_append_new(results, json_pack("{ss ss sb}", "codelet", result->codelet, "device",
                                             polyad_device_name(result->device), "passed", passed));
    if (!common.json)
        printf("  %-18s on %-7s %s: the error is %.2g of that allowed\n", result->codelet,
               polyad_device_name(result->device), passed ? "ok" : "WRONG", result->error);
}

static polyad_status check_device(const polyad_device_info *device, json_t *entry)
{
    json_t *results = json_array();
    json_object_set_new(entry, "checks", results);
    polyad_context *context = NULL;
    POLYAD_TRY(create_context_on(device, &context));
    polyad_status status = polyad_context_check(context, add_result, results);
    polyad_context_destroy(context);
    return status;
}

static void print_device(const polyad_context *context, const polyad_device_info *device)
{
    char label[32];
    snprintf(label, sizeof label, device->number && device->kind != POLYAD_DEVICE_CPU ? "%s %d" : "%s",
             polyad_device_name(device->kind), device->number);
    printf(LABEL "%s", label, device->name);
    int threads = polyad_context_threads(context);
    if (device->problem[0])
        printf("%s: %s\n", device->number ? "; unusable" : "none", device->problem);
    else if (device->kind == POLYAD_DEVICE_CPU)
        printf(", %d thread%s\n", threads, plural(threads));
    else
        printf(", %.1f GB%s\n", (double)device->memory_bytes / 1e9,
               device->is_processor ? "; this is the processor, so auto never picks it" : "");
}

static polyad_status run(polyad_context *context, char *const *operands)
{
    (void)operands;
    polyad_device_info devices[MAX_DEVICES];
    int count = polyad_context_devices(context, devices, MAX_DEVICES);
    json_t *list = json_array();
    int failures = 0;
    for (const polyad_device_info *device = devices; device < devices + count; device++) {
        json_t *entry =
            json_pack("{ss si ss sb ss sb sI}", "kind", polyad_device_name(device->kind), "number", device->number,
                      "name", device->name, "usable", !device->problem[0], "problem", device->problem, "processor",
                      device->is_processor, "memory_bytes", (json_int_t)device->memory_bytes);
        if (!common.json)
            print_device(context, device);
        if (checks && !device->problem[0] && check_device(device, entry) != POLYAD_OK) {
            warning("%s", polyad_error_message());
            failures++;
        }
        json_array_append_new(list, entry);
    }
    if (common.json)
        POLYAD_TRY(print_json(json_pack("{so}", "devices", list), json_object()));
    else
        json_decref(list);
    return failures ? polyad_fail(POLYAD_ERROR_DEVICE, "%d device%s failed the check", failures, plural(failures))
                    : POLYAD_OK;
}

const command devices_command = {
    .name = "devices",
    .summary = "list the CPU and GPUs, and check them",
    .description =
        "Lists the devices that were found, with the numbers that --gpus takes, and says why any is unusable.\n",
    .examples = "  polyad devices\n"
                "  polyad devices --check --json\n",
    .options = {devices_options, json_options, general_options},
    .run = run,
};
