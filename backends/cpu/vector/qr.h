/* The kernels of codelets/qr.h for one TYPE and INSTRUCTION_SET. They are compiled apart, from qr_kernels.h. */
#ifndef BACKENDS_CPU_VECTOR_QR_H
#define BACKENDS_CPU_VECTOR_QR_H

#include "codelets/qr.h"

#define PASTE_QR(name, type, set) polyad_cpu_qr_##name##_##type##_##set
#define EXPAND_QR(name, type, set) PASTE_QR(name, type, set)
#define QR_KERNEL(name) EXPAND_QR(name, TYPE, INSTRUCTION_SET)

polyad_kernel QR_KERNEL(add), QR_KERNEL(gram), QR_KERNEL(cholesky), QR_KERNEL(reveal), QR_KERNEL(solve),
    QR_KERNEL(basis);
size_t QR_KERNEL(add_bytes)(const polyad_call *call);
size_t QR_KERNEL(work_bytes)(const polyad_call *call);
size_t QR_KERNEL(reveal_bytes)(const polyad_call *call);
size_t QR_KERNEL(solve_bytes)(const polyad_call *call);

/* clang-format off */
#define QR_ENTRIES \
    {&polyad_codelet_qr_panel, {.run = QR_KERNEL(add), .workspace = QR_KERNEL(add_bytes)}, \
     .operand = LAST_OPERAND}, \
    {&polyad_codelet_qr_adapt, {.run = QR_KERNEL(add), .workspace = QR_KERNEL(add_bytes)}, \
     .operand = LAST_OPERAND}, \
    {&polyad_codelet_qr_gram, {.run = QR_KERNEL(gram), .workspace = QR_KERNEL(work_bytes)}, \
     .operand = LAST_OPERAND}, \
    {&polyad_codelet_qr_gram_adapt, {.run = QR_KERNEL(gram), .workspace = QR_KERNEL(work_bytes)}, \
     .operand = LAST_OPERAND}, \
    {&polyad_codelet_qr_cholesky, {.run = QR_KERNEL(cholesky), .workspace = QR_KERNEL(work_bytes)}, \
     .operand = LAST_OPERAND}, \
    {&polyad_codelet_qr_reveal, {.run = QR_KERNEL(reveal), .workspace = QR_KERNEL(reveal_bytes)}, \
     .operand = LAST_OPERAND}, \
    {&polyad_codelet_qr_solve, {.run = QR_KERNEL(solve), .workspace = QR_KERNEL(solve_bytes)}, \
     .operand = LAST_OPERAND}, \
    {&polyad_codelet_qr_basis, {.run = QR_KERNEL(basis)}, .operand = LAST_OPERAND}
/* clang-format on */

#endif
