/* What an emulated kernel sees of the thread that runs it. */
#ifndef TESTS_BACKENDS_MOCK_CUDA_LAUNCH_H
#define TESTS_BACKENDS_MOCK_CUDA_LAUNCH_H

#include "backends/kernels/interface.h"

typedef void mock_kernel(void);

/* One thread runs at a time. */
extern struct kernel_arguments mock_arguments;
extern long mock_group;
extern int mock_thread;

void mock_barrier(void);

#define DECLARE_KERNELS(name) mock_kernel mock_f64_##name, mock_f32_##name;
FOR_EACH_KERNEL(DECLARE_KERNELS)

#endif
