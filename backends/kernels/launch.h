/* The host's side of the shared kernels: which to launch for each codelet, written once for every kind of GPU. */
#ifndef BACKENDS_KERNELS_LAUNCH_H
#define BACKENDS_KERNELS_LAUNCH_H

#include "backends/kernels/interface.h"
#include "runtime/backend.h"

#define KERNEL_ID(name) KERNEL_##name,
enum kernel_id {
    FOR_EACH_KERNEL(KERNEL_ID) KERNEL_COUNT
};

struct launch {
    enum kernel_id kernel;
    polyad_type type; /* of `scalar` */
    int64_t groups;
    struct kernel_arguments arguments; /* each address is an offset into its block */
    void *blocks[KERNEL_OPERANDS];
};

/* What a call's `backend` points to begins with this. */
struct launcher {
    polyad_status (*launch)(const polyad_call *call, const struct launch *launch);
};

/* How the shared kernels run a call, or NULL if they cannot. */
const polyad_implementation *polyad_gpu_find(const polyad_codelet *codelet, const polyad_call *call);

/* For the files beside each kernel's source, which end in a table. */

struct gpu_entry {
    const polyad_codelet *codelet;
    polyad_implementation implementation;
    bool (*takes)(const polyad_call *call); /* NULL: every call */
};

extern const struct gpu_entry polyad_gpu_sums[];
extern const struct gpu_entry polyad_gpu_mttkrp[];
extern const struct gpu_entry polyad_gpu_dense[];
extern const struct gpu_entry polyad_gpu_rows[];
extern const struct gpu_entry polyad_gpu_als[];
extern const struct gpu_entry polyad_gpu_qr[];
extern const struct gpu_entry polyad_gpu_tall[];
extern const struct gpu_entry polyad_gpu_small[];
extern const struct gpu_entry polyad_gpu_solvers[];
extern const struct gpu_entry polyad_gpu_inverses[];

/* With the call's operands, in the type of the first. */
struct launch polyad_launch_of(const polyad_call *call);

void polyad_launch_add_view(struct launch *launch, polyad_view view, size_t offset);
void polyad_launch_add_operands(struct launch *launch, const polyad_call *call, int first, int end);

/* Adds a matrix in the workspace, after the `used` bytes, which grow. */
void polyad_launch_add_temporary(struct launch *launch, const polyad_call *call, polyad_type type, int64_t rows,
                                 int64_t columns, size_t *used);

polyad_status polyad_launch_run(const polyad_call *call, struct launch *launch, enum kernel_id kernel, int64_t threads);

/* Zeroes the call's first operand. */
polyad_status polyad_launch_zero(const polyad_call *call);

/* Runs the kernel `sum` on a launch that has its two operands. */
polyad_status polyad_launch_sum(const polyad_call *call, struct launch *launch);

/* Sets mttkrp.cl's operands for a call whose arguments begin with an entry_format. Returns the workspace's bytes. */
size_t polyad_gpu_mttkrp_operands(const polyad_call *call, struct launch *launch);

/* Adds each row of an f64 temporary that begins the workspace to the first columns of an operand's one row. */
polyad_status polyad_launch_add_up(const polyad_call *call, int operand, int64_t rows, int columns);

enum {
    /* Above it one thread would take longer over a row's system than the CPU over hundreds. */
    LARGEST_ROW_RANK = 128
};

/* Adds row_method.cl's rooms for as many threads, up to `rows`, as fit a modest workspace. */
void polyad_launch_add_rooms(struct launch *launch, const polyad_call *call, int64_t rank, int64_t rows, size_t *used);

static inline int64_t divide_up(int64_t count, int64_t by)
{
    return (count + by - 1) / by;
}

static inline int64_t elements(struct kernel_operand operand)
{
    return operand.rows * operand.columns;
}

/* For backends that put a library in place of a kernel. */

/* Sets the operands that the three kernels of an inverse share, and returns the bytes of workspace that they take. */
size_t polyad_gpu_inverse_operands(const polyad_call *call, struct launch *launch);

/* Replaces the solution, which starts as the identity, by the inverse of the scaled matrix. */
typedef polyad_status inverse_solver(const polyad_call *call, struct launch *launch, bool pivoting);

inverse_solver polyad_gpu_solve_in_one_group;

polyad_status polyad_gpu_invert(const polyad_call *call, bool pivoting, inverse_solver *solver);

#endif
