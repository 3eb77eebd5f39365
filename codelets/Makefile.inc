libcore_la_SOURCES += \
	codelets/als.c codelets/als.h codelets/als_tally.h \
	codelets/check.c codelets/check.h codelets/check_cases.c \
	codelets/check_cases.h codelets/check_dense.c \
	codelets/check_als.c codelets/check_rows.c \
	codelets/cp.c codelets/cp.h \
	codelets/dense.c codelets/dense.h \
	codelets/mttkrp.c codelets/mttkrp.h \
	codelets/padded.c codelets/padded.h \
	codelets/rows.c codelets/rows.h \
	codelets/small.c codelets/small.h \
	codelets/solvers/constants.h codelets/solvers/solver.c codelets/solvers/solver.h codelets/solvers/admm.c \
	codelets/solvers/bpp.c codelets/solvers/hals.c codelets/solvers/mu.c codelets/solvers/nesterov.c \
	codelets/check_update.c codelets/update.c codelets/update.h \
	codelets/sums.c codelets/sums.h \
	codelets/tall.c codelets/tall.h
libcore_la_SOURCES += codelets/check_qr.c codelets/qr.c codelets/qr.h codelets/qr_arguments.h
