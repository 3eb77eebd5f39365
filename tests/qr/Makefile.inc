test_programs += tests/qr/qr
tests_qr_qr_SOURCES = \
	tests/qr/cases.c tests/qr/cases.h \
	tests/qr/command.c \
	tests/qr/devices.c \
	tests/qr/factors.c \
	tests/qr/lapack.c \
	tests/qr/ranks.c \
	tests/qr/streaming.c \
	tests/cli/run.c tests/cli/run.h tests/io/files.c tests/io/files.h
tests_qr_qr_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
tests_qr_qr_LDADD = tests/libsupport.la $(JANSSON_LIBS)
