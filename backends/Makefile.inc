libcore_la_SOURCES += \
	backends/table.c \
	backends/cpu/backend.c backends/cpu/backend.h \
	backends/cpu/inverse.c \
	backends/cpu/small.c

# The vector kernels are one source, compiled for each instruction set.
vector_sources = \
	backends/cpu/vector/f32.c backends/cpu/vector/f64.c backends/cpu/vector/kernels.h backends/cpu/vector/vector.h \
	backends/cpu/vector/gemm.h backends/cpu/vector/gram.h backends/cpu/vector/mttkrp.h backends/cpu/vector/sums.h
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
