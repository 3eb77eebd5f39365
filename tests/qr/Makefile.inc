qr_trials = tests/qr/cases.c tests/qr/cases.h tests/qr/devices.c tests/qr/lapack.c

test_programs += tests/qr/qr
tests_qr_qr_SOURCES = $(qr_trials) \
	tests/qr/command.c \
	tests/qr/factors.c \
	tests/qr/ranks.c \
	tests/qr/streaming.c \
	tests/qr/subgraph.c \
	tests/qr/suite.c \
	tests/cli/run.c tests/cli/run.h tests/io/files.c tests/io/files.h
tests_qr_qr_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
tests_qr_qr_LDADD = tests/libsupport.la $(JANSSON_LIBS)

if HAVE_CUDA
test_programs += tests/qr/mock
tests_qr_mock_SOURCES = $(qr_trials) tests/qr/mock.c $(mock_cuda)
tests_qr_mock_LDADD = tests/libsupport.la
tests_qr_mock_LDFLAGS = $(tests_backends_mock_LDFLAGS)
endif
