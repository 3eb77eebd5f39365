device_tests = \
	tests/als/cases.c tests/als/devices.c \
	tests/backends/cases.c tests/backends/cases.h \
	tests/backends/codelets.c \
	tests/backends/copies.c \
	tests/backends/iterates.c \
	tests/backends/plans.c \
	tests/graphs/textbook.c

test_programs += tests/backends/devices
tests_backends_devices_CPPFLAGS = $(AM_CPPFLAGS) $(STARPU_CFLAGS)
tests_backends_devices_LDADD = tests/libsupport.la
tests_backends_devices_SOURCES = $(device_tests) tests/backends/machine.c

# The mock's functions are exported, so that StarPU calls them too.
if HAVE_CUDA
test_programs += tests/backends/mock
check_LTLIBRARIES += tests/backends/libexample.la
tests_backends_libexample_la_SOURCES = examples/host_cuda.c
tests_backends_libexample_la_CFLAGS = $(AM_CFLAGS) -Dmain=cuda_example -Wno-missing-prototypes
tests_backends_mock_LDADD = tests/backends/libexample.la tests/libsupport.la
tests_backends_mock_LDFLAGS = $(AM_LDFLAGS) -export-dynamic
tests_backends_mock_SOURCES = $(device_tests) tests/backends/mock_cuda/cases.c tests/backends/mock_cuda/host.c $(mock_cuda)
mock_cuda = \
	tests/backends/mock_cuda/copies.c \
	tests/backends/mock_cuda/devices.c \
	tests/backends/mock_cuda/f32.c tests/backends/mock_cuda/f64.c tests/backends/mock_cuda/kernels.h \
	tests/backends/mock_cuda/launch.c tests/backends/mock_cuda/launch.h \
	tests/backends/mock_cuda/libraries.c \
	tests/backends/mock_cuda/mock.h \
	tests/backends/mock_cuda/streams.c
endif
