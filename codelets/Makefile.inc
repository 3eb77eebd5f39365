libcore_la_SOURCES += \
	codelets/als.c codelets/als.h \
	codelets/als_tally.h \
	codelets/best_items.c codelets/best_items.h \
	codelets/cp.c codelets/cp.h \
	codelets/dense.c codelets/dense.h \
	codelets/mttkrp.c codelets/mttkrp.h \
	codelets/padded.c codelets/padded.h \
	codelets/qr.c codelets/qr.h \
	codelets/qr_arguments.h \
	codelets/rows.c codelets/rows.h \
	codelets/small.c codelets/small.h \
	codelets/sums.c \
	codelets/tall.c \
	codelets/update.c codelets/update.h \
	codelets/check/als.c \
	codelets/check/cases.c codelets/check/cases.h \
	codelets/check/dense.c \
	codelets/check/examination.c codelets/check/examination.h \
	codelets/check/qr.c \
	codelets/check/rows.c \
	codelets/check/update.c \
	codelets/solvers/admm.c \
	codelets/solvers/bpp.c \
	codelets/solvers/constants.h \
	codelets/solvers/hals.c \
	codelets/solvers/mu.c \
	codelets/solvers/nesterov.c \
	codelets/solvers/solver.c codelets/solvers/solver.h
