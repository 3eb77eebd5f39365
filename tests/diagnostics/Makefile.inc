test_programs += tests/diagnostics/diagnostics
tests_diagnostics_diagnostics_LDADD = tests/libsupport.la
tests_diagnostics_diagnostics_SOURCES = tests/diagnostics/diagnostics.c
