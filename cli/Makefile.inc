bin_PROGRAMS = polyad
polyad_SOURCES = cli/command.h cli/common.c cli/common.h cli/cp.c cli/devices.c cli/info.c cli/interrupt.c \
	cli/interrupt.h cli/main.c cli/options.c cli/options.h cli/predict.c cli/report.c cli/report.h \
	cli/tune.c cli/tunings.c cli/tunings.h
polyad_SOURCES += cli/cp_options.c cli/cp_options.h cli/cp_ranks.c cli/cp_ranks.h cli/cp_report.c cli/cp_report.h \
	cli/cp_run.c cli/cp_run.h cli/random.c
polyad_SOURCES += cli/qr.c cli/qr_report.c cli/qr_run.h
polyad_SOURCES += cli/convert.c
polyad_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
polyad_LDADD = libcore.la $(JANSSON_LIBS)
