#include "cli/common.h"

#include <limits.h>
#include <string.h>

common_settings common = {.index_base = -1, .order = -1, .header = -1};

_Static_assert(POLYAD_F64 == 0 && POLYAD_F32 == 1, "--precision lists the types in their order");

const command_option solver_options[] = {
    {"output", "FILE.npz", "write the result, which numpy.load opens", .text = &common.output},
    {"precision", "f64|f32", "of the factors and the arithmetic (f64; f32 for als)", .choice = &common.precision},
    {"scheduler", "NAME", "one of StarPU's, such as lws, eager or dmda", .text = &common.scheduler},
    {"trace", "FILE", "record what ran where: .html, .json for Perfetto, or .dot", .text = &common.trace},
    {0},
};

const command_option checkpoint_options[] = {
    {"checkpoint", "FILE.npz", "keep writing the model so far there, for --init", .text = &common.checkpoint},
    {"checkpoint-every", "SECONDS", "how often (each second, or as takes 5% of the time)",
     .real = &common.checkpoint_seconds},
    {0},
};

_Static_assert(POLYAD_DEVICE_CPU == 1 && POLYAD_DEVICE_ALL == 4, "--device lists the devices in their order");

const command_option device_options[] = {
    {"device", "auto|cpu|cuda|opencl|all", "where to compute (auto)", .choice = &common.device},
    {"gpus", "NUMBERS", "which, as polyad devices numbers them, such as 1,2", .numbers = &common.gpus},
    {"gpu-memory", "MB", "the most to take on each GPU (90% of what is free)", .integer = &common.gpu_megabytes,
     .least = 1, .most = INT_MAX},
    {0},
};

const command_option reading_options[] = {
    {"index-base", "0|1", "the first index (0 if any is 0, otherwise 1)", .choice = &common.index_base},
    {"format", "NAME", "such as frostt, table or coordinates (told from the content)", .text = &common.format},
    {"array", "NAME", "which to read from a .npz or MATLAB file with several", .text = &common.array},
    {"columns", "A,B,...", "which of a table to read, by name, number or range such as 2:9 (all)",
     .text = &common.columns},
    {"header", "yes|no", "whether a table's first row holds names (told from it)", .choice = &common.header},
    {"order", "row|column", "how Tensor Toolbox text lists dense values (column)", .choice = &common.order},
    {"shape", "IxJxK", "for a FROSTT or PLANC file, which stores none", .integers = &common.shape, .least = 1,
     .most = POLYAD_MAX_MODE_SIZE, .separator = 'x'},
    {0},
};

const command_option absent_options[] = {
    {"absent", "zero|missing", "what the places that a sparse file leaves out are (zero)", .choice = &common.absent},
    {0},
};

const command_option json_options[] = {
    {"json", NULL, "print the result as one JSON object", .flag = &common.json},
    {0},
};

const command_option general_options[] = {
    {"threads", "N", "CPU workers (every core allowed)", .integer = &common.threads, .least = 1, .most = INT_MAX},
    {"quiet", NULL, "print only results, warnings and errors", .flag = &common.quiet},
    {0},
};

polyad_status check_common_settings(void)
{
    if (common.checkpoint_seconds > 0 && !common.checkpoint)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--checkpoint-every needs --checkpoint, which names the file");
    return POLYAD_OK;
}

static polyad_context_options context_options(polyad_device device, uint32_t gpus)
{
    polyad_context_options options;
    polyad_context_options_init(&options);
    options.threads = (int)common.threads;
    options.scheduler = common.scheduler;
    options.device = device;
    options.gpus = gpus;
    options.gpu_memory_bytes = common.gpu_megabytes * 1000000;
    return options;
}

static polyad_status create(polyad_device device, uint32_t gpus, polyad_context **context)
{
    polyad_context_options options = context_options(device, gpus);
    return polyad_context_create(&options, context);
}

polyad_status create_shared_context(polyad_context **context)
{
    polyad_context_options options = context_options((polyad_device)common.device, common.gpus);
    return polyad_launch_context(&options, context);
}

polyad_status create_context(polyad_context **context)
{
    return create((polyad_device)common.device, common.gpus, context);
}

polyad_status create_context_on(const polyad_device_info *device, polyad_context **context)
{
    return create(device->kind, device->kind == POLYAD_DEVICE_CPU ? 0 : 1U << (device->number - 1), context);
}

polyad_read_options read_options(void)
{
    polyad_read_options options;
    polyad_read_options_init(&options);
    options.index_base = common.index_base;
    options.absent_is_missing = common.absent == ABSENT_MISSING;
    options.format = common.format;
    options.array = common.array;
    options.columns = common.columns;
    options.header = (polyad_table_header)(common.header + 1);
    options.element_order = (polyad_element_order)(common.order + 1);
    static int64_t shape[POLYAD_MAX_ORDER + 1];
    memcpy(shape, common.shape.values, (size_t)common.shape.count * sizeof *shape);
    options.shape = common.shape.count ? shape : NULL;
    return options;
}
