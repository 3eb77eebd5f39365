libcore_la_SOURCES += \
	backends/table.c backends/table.h \
	backends/cpu/backend.c backends/cpu/backend.h \
	backends/cpu/inverse.c backends/cpu/inverse.h \
	backends/cpu/prepare.c \
	backends/cpu/small.c

# The vector kernels are one source, compiled for each instruction set.
vector_sources = \
	backends/cpu/vector/solvers/f32.c backends/cpu/vector/solvers/f64.c backends/cpu/vector/solvers/kernels.h \
	backends/cpu/vector/solvers/strip.h backends/cpu/vector/solvers/scale.h backends/cpu/vector/solvers/commit.h \
	backends/cpu/vector/solvers/mu.h backends/cpu/vector/solvers/hals.h backends/cpu/vector/solvers/bpp.h \
	backends/cpu/vector/solvers/admm.h backends/cpu/vector/solvers/nesterov.h \
	backends/cpu/vector/f32.c backends/cpu/vector/f64.c backends/cpu/vector/kernels.h backends/cpu/vector/vector.h \
	backends/cpu/vector/gemm.h backends/cpu/vector/gram.h backends/cpu/vector/mttkrp.h backends/cpu/vector/sums.h
vector_sources += backends/cpu/vector/block_product.h backends/cpu/vector/partial_mttkrp.h \
	backends/cpu/vector/contraction.h backends/cpu/vector/along_factor.h backends/cpu/vector/along_tensor.h \
	backends/cpu/vector/cholesky_inverse.h backends/cpu/vector/row_products.h backends/cpu/vector/shuffles.h
vector_sources += backends/cpu/vector/rows.h backends/cpu/vector/rows_f32.c backends/cpu/vector/rows_f64.c \
	backends/cpu/vector/row_kernels.h backends/cpu/vector/row_lanes.h backends/cpu/vector/row_solve.h \
	backends/cpu/vector/row_systems.h backends/cpu/vector/als_cg.h backends/cpu/vector/als_solve.h
vector_sources += backends/cpu/vector/qr.h backends/cpu/vector/qr_f32.c backends/cpu/vector/qr_f64.c \
	backends/cpu/vector/qr_kernels.h backends/cpu/vector/qr_sweep.h backends/cpu/vector/team.h
vector_sources += backends/cpu/vector/best_items.h backends/cpu/vector/masks.h backends/cpu/vector/rank_one.h
vector_cflags = $(AM_CFLAGS) -ffp-contract=fast

noinst_LTLIBRARIES += backends/libbaseline.la
libcore_la_LIBADD += backends/libbaseline.la
backends_libbaseline_la_SOURCES = $(vector_sources)
backends_libbaseline_la_CFLAGS = $(vector_cflags) -DINSTRUCTION_SET=baseline -DVECTOR_BYTES=16

if X86_64
noinst_LTLIBRARIES += backends/libavx2.la backends/libavx512.la
libcore_la_LIBADD += backends/libavx2.la backends/libavx512.la
backends_libavx2_la_SOURCES = $(vector_sources)
backends_libavx2_la_CFLAGS = $(vector_cflags) -DINSTRUCTION_SET=avx2 -DVECTOR_BYTES=32 -mavx2 -mfma
backends_libavx512_la_SOURCES = $(vector_sources)
backends_libavx512_la_CFLAGS = $(vector_cflags) -DINSTRUCTION_SET=avx512 -DVECTOR_BYTES=64 -mavx512f -mfma
endif

# The GPU kernels are one source too, for CUDA and OpenCL.
kernel_sources = backends/kernels/dialect.h backends/kernels/inverse.cl backends/kernels/mttkrp.cl \
	backends/kernels/small.cl backends/kernels/sums.cl backends/kernels/tall.cl
kernel_sources += backends/kernels/dense.cl
libcore_la_SOURCES += backends/kernels/dense.c
kernel_sources += codelets/solvers/constants.h backends/kernels/solvers/team.cl \
	backends/kernels/solvers/admm.cl backends/kernels/solvers/bpp.cl backends/kernels/solvers/hals.cl \
	backends/kernels/solvers/mu.cl backends/kernels/solvers/nesterov.cl backends/kernels/solvers/update.cl
libcore_la_SOURCES += backends/kernels/solvers/solvers.c
kernel_sources += backends/kernels/row_method.cl backends/kernels/row_cholesky.cl backends/kernels/rows.cl \
	backends/kernels/row_variants.cl backends/kernels/als_method.cl backends/kernels/als.cl
libcore_la_SOURCES += backends/kernels/rows.c backends/kernels/als.c
kernel_sources += backends/team/block.h backends/kernels/team.cl backends/team/factor.h backends/team/cholesky.h \
	backends/team/reveal.h backends/team/solve.h backends/kernels/qr.cl
libcore_la_SOURCES += backends/kernels/qr.c
EXTRA_DIST += $(kernel_sources) backends/kernels/all.cl backends/opencl/dialect.cl backends/cuda/kernels.cu
libcore_la_SOURCES += backends/kernels/interface.h backends/kernels/launch.c backends/kernels/launch.h \
	backends/kernels/inverse.c backends/kernels/mttkrp.c backends/kernels/small.c backends/kernels/sums.c \
	backends/kernels/tall.c

if HAVE_OPENCL
libcore_la_SOURCES += backends/opencl/backend.c backends/opencl/backend.h backends/opencl/devices.c
nodist_libcore_la_SOURCES = backends/opencl/source.c
CLEANFILES += backends/opencl/source.c

backends/opencl/source.c: codelets/als_tally.h codelets/qr_arguments.h backends/kernels/interface.h \
	backends/opencl/dialect.cl $(kernel_sources)
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN){ echo 'const char polyad_opencl_source[] = {'; cat $^ | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'; \
		echo '0};'; } >$@
endif

if HAVE_CUDA
libcore_la_SOURCES += backends/cuda/backend.c backends/cuda/backend.h backends/cuda/capture.c \
	backends/cuda/libraries.c backends/cuda/loader.c backends/cuda/loader.h
libcore_la_SOURCES += backends/cuda/dense.c backends/cuda/libraries.h
libcore_la_LIBADD += backends/cuda/kernels.lo
CLEANFILES += backends/cuda/kernels.lo

# Without exceptions and guarded statics, the host code that nvcc writes needs no C++ library.
nvcc_compile = $(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile $(NVCC) -forward-unknown-to-host-compiler -I$(srcdir) \
	-I$(srcdir)/include -fvisibility=hidden -fno-exceptions -fno-threadsafe-statics $(NVCCFLAGS) -c

backends/cuda/kernels.lo: codelets/als_tally.h codelets/qr_arguments.h
backends/cuda/kernels.lo: backends/cuda/kernels.cu backends/kernels/interface.h backends/kernels/all.cl $(kernel_sources)
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(nvcc_compile) $< -o $@
endif
