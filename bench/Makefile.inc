# `make bench` builds these, and so does `make check`, so that they cannot rot.
bench_programs = bench/cp_call bench/replay bench/tall_kernels
bench_programs += bench/dense_kernels
bench_programs += bench/fit_trace bench/chain
check_PROGRAMS += $(bench_programs)
EXTRA_DIST += bench/harness.py bench/sparse_cp.py
EXTRA_DIST += bench/dense_cp.py bench/dense_peers.py
EXTRA_DIST += bench/gpu.py
EXTRA_DIST += bench/trace.py
EXTRA_DIST += bench/ratings.py
EXTRA_DIST += bench/als.py bench/als_peer.py

bench_cp_call_LDADD = libcore.la
bench_replay_CPPFLAGS = $(AM_CPPFLAGS) $(STARPU_CFLAGS)
bench_replay_LDADD = libcore.la
bench_tall_kernels_LDADD = libcore.la
bench_cp_call_SOURCES = bench/cp_call.c bench/require.h
bench_replay_SOURCES = bench/replay.c bench/require.h
bench_tall_kernels_SOURCES = bench/tall_kernels.c bench/require.h
bench_dense_kernels_LDADD = libcore.la
bench_dense_kernels_SOURCES = bench/dense_kernels.c bench/require.h
bench_fit_trace_SOURCES = bench/fit_trace.c bench/require.h
bench_fit_trace_LDADD = libcore.la
bench_chain_LDADD = libcore.la
bench_chain_SOURCES = bench/chain.c bench/require.h

bench_programs += bench/cholesky bench/warm_cp
bench_cholesky_CPPFLAGS = $(AM_CPPFLAGS) $(STARPU_CFLAGS)
bench_cholesky_LDADD = libcore.la
bench_cholesky_SOURCES = bench/cholesky.c bench/require.h
bench_warm_cp_LDADD = libcore.la
bench_warm_cp_SOURCES = bench/warm_cp.c bench/require.h

bench_programs += bench/qr
bench_qr_SOURCES = bench/qr.c bench/qr_stream.c bench/qr_stream.h bench/require.h
bench_qr_LDADD = libcore.la -ldl

bench_programs += bench/load
bench_load_SOURCES = bench/load.c bench/require.h
bench_load_LDADD = libcore.la
EXTRA_DIST += bench/load.py

if HAVE_CUDA
bench_programs += bench/qr_cuda
bench_qr_cuda_SOURCES = bench/qr_cuda.c bench/qr_stream.c bench/qr_stream.h bench/require.h
bench_qr_cuda_LDADD = libcore.la -lcublas
endif

.PHONY: bench
bench: polyad $(bench_programs)
