libcore_la_SOURCES += io/entries.c io/entries.h io/foreign.c io/formats.c io/formats.h io/frostt.c io/input.c \
	io/input.h io/model.c io/npy.c io/npy.h io/npz.c io/npz.h io/replace.c io/replace.h io/scan.c io/scan.h \
	io/text.c io/text.h
libcore_la_SOURCES += io/market.c io/market.h io/market_expand.c io/npy_tensor.c io/places.c io/places.h io/planted.c
libcore_la_SOURCES += io/qr_file.c io/row_parts.c io/rows.c io/rows.h
libcore_la_SOURCES += io/arrays.c io/arrays.h io/bin.c io/bin.h io/cells.c io/cells.h io/choice.c io/choice.h \
	io/factors.c io/factors.h io/genten.c io/image.c io/image.h io/ktensor.c io/npy_tensor.h io/npz_format.c \
	io/npz_format.h io/output.c io/output.h io/packed.c io/packed.h io/planc.c io/scipy.c io/splatt.c \
	io/tensor_labels.c io/toolbox.c io/toolbox.h io/write.c io/repeats.c io/repeats.h io/spell.c \
	io/zip_draft.c io/zip_draft.h
libcore_la_SOURCES += io/csv/coordinates.c io/csv/format.c io/csv/margins.c io/csv/matrix.c io/csv/model.c \
	io/csv/sheet.c io/csv/sheet.h
libcore_la_SOURCES += io/matlab/check.c io/matlab/format.c io/matlab/matlab.h
libcore_la_SOURCES += io/dealer.c io/dealer.h io/dealt_cells.c io/dealt_entries.c io/dealt_lines.c io/dealt_packed.c \
	io/dealt_pieces.c io/shared_file.c io/shared_file.h

noinst_LTLIBRARIES += io/libmatlab.la
libcore_la_LIBADD += io/libmatlab.la
io_libmatlab_la_CPPFLAGS = $(AM_CPPFLAGS) $(MATIO_CPPFLAGS)
if HAVE_MATIO
io_libmatlab_la_SOURCES = io/matlab/loader.c io/matlab/loader.h io/matlab/read.c io/matlab/write.c
io_libmatlab_la_LIBADD = -ldl
else
io_libmatlab_la_SOURCES = io/matlab/absent.c
endif
