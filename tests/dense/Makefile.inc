test_programs += tests/dense/dense
tests_dense_dense_LDADD = tests/libsupport.la
tests_dense_dense_SOURCES = tests/dense/contractions.c
