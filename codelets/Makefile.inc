libcore_la_SOURCES += \
	codelets/check.c codelets/check.h codelets/check_cases.c \
	codelets/check_rows.c \
	codelets/cp.c codelets/cp.h \
	codelets/mttkrp.c codelets/mttkrp.h \
	codelets/padded.c codelets/padded.h \
	codelets/rows.c codelets/rows.h \
	codelets/small.c codelets/small.h \
	codelets/sums.c codelets/sums.h \
	codelets/tall.c codelets/tall.h
