#include "graphs/tune.h"

polyad_status polyad_place_for_tuning(const polyad_context *context, polyad_placement *placement)
{
    polyad_placement small;
    POLYAD_TRY(polyad_context_place(context, &(polyad_job_size){0}, &small));
    POLYAD_TRY(polyad_context_place(context, &(polyad_job_size){.cost.flops = 1e18, .passes = 1}, placement));
    if (small.device != placement->device || placement->device == POLYAD_DEVICE_ALL)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "tuning needs one kind of device: cpu, cuda or opencl");
    return POLYAD_OK;
}
