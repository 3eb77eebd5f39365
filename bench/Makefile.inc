# `make bench` builds these, and so does `make check`, so that they cannot rot. bench/run.py runs them.
bench_programs = bench/call/call bench/chain bench/dense_kernels bench/limits bench/qr bench/rand bench/replay \
	bench/tall_kernels
check_PROGRAMS += $(bench_programs)
EXTRA_DIST += bench/run.py bench/suite/__init__.py bench/suite/als.py bench/suite/chart.py bench/suite/cp.py \
	bench/suite/cp_peers.py bench/suite/dense.py bench/suite/files.py bench/suite/formats.py bench/suite/gpu.py \
	bench/suite/inputs.py bench/suite/kernels.py bench/suite/models.py bench/suite/mpi.py bench/suite/overheads.py \
	bench/suite/peers.py bench/suite/process.py bench/suite/python_peers.py bench/suite/qr.py bench/suite/race.py \
	bench/suite/records.py bench/suite/report.py bench/suite/scaling.py bench/suite/session.py bench/suite/sparse.py \
	bench/suite/store.py bench/suite/targets.py

bench_words = bench/words.c bench/words.h bench/require.h
bench_call_call_SOURCES = bench/call/als.c bench/call/call.h bench/call/cp.c bench/call/files.c bench/call/main.c \
	bench/call/models.c $(bench_words)
bench_call_call_LDADD = libcore.la
bench_chain_SOURCES = bench/chain.c $(bench_words)
bench_chain_LDADD = libcore.la
bench_dense_kernels_SOURCES = bench/dense_kernels.c bench/require.h
bench_dense_kernels_LDADD = libcore.la
bench_limits_SOURCES = bench/limits.c bench/limits_loops.h $(bench_words)
bench_limits_LDADD = libcore.la
bench_qr_SOURCES = bench/qr.c bench/qr_stream.c bench/qr_stream.h $(bench_words)
bench_qr_LDADD = libcore.la -ldl
bench_rand_SOURCES = bench/rand.c
bench_replay_SOURCES = bench/replay.c bench/require.h
bench_replay_CPPFLAGS = $(AM_CPPFLAGS) $(STARPU_CFLAGS)
bench_replay_LDADD = libcore.la
bench_tall_kernels_SOURCES = bench/tall_kernels.c bench/require.h
bench_tall_kernels_LDADD = libcore.la

bench_programs += bench/cholesky bench/warm_cp
bench_cholesky_CPPFLAGS = $(AM_CPPFLAGS) $(STARPU_CFLAGS)
bench_cholesky_LDADD = libcore.la
bench_cholesky_SOURCES = bench/cholesky.c bench/require.h
bench_warm_cp_LDADD = libcore.la
bench_warm_cp_SOURCES = bench/warm_cp.c bench/require.h

if HAVE_CUDA
bench_programs += bench/qr_cuda
bench_qr_cuda_SOURCES = bench/qr_cuda.c bench/qr_stream.c bench/qr_stream.h $(bench_words)
bench_qr_cuda_LDADD = libcore.la -lcublas
endif

.PHONY: bench
bench: polyad $(bench_programs)
