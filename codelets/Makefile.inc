libcore_la_SOURCES += \
	codelets/check.c codelets/check.h codelets/check_cases.c \
	codelets/cp.c codelets/cp.h \
	codelets/mttkrp.c codelets/mttkrp.h \
	codelets/padded.c codelets/padded.h \
	codelets/small.c codelets/small.h \
	codelets/sums.c codelets/sums.h \
	codelets/tall.c codelets/tall.h
libcore_la_SOURCES += codelets/check_qr.c codelets/qr.c codelets/qr.h codelets/qr_arguments.h
