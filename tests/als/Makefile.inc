# tests/backends/ runs devices.c, on each device and on the mock.
test_programs += tests/als/als
tests_als_als_LDADD = tests/libsupport.la
tests_als_als_SOURCES = \
	tests/als/cases.c tests/als/cases.h \
	tests/als/control.c \
	tests/als/edges.c \
	tests/als/iterates.c
