pkginclude_HEADERS += include/polyad/labels.h

libcore_la_SOURCES += \
	io/arrays.c io/arrays.h \
	io/bin.c io/bin.h \
	io/cells.c io/cells.h \
	io/choice.c io/choice.h \
	io/dealer.c io/dealer.h \
	io/dealt_cells.c \
	io/dealt_entries.c \
	io/dealt_lines.c \
	io/dealt_packed.c \
	io/dealt_pieces.c \
	io/entries.c io/entries.h \
	io/factors.c io/factors.h \
	io/foreign.c \
	io/formats.c io/formats.h \
	io/frostt.c \
	io/genten.c \
	io/image.c io/image.h \
	io/input.c io/input.h \
	io/ktensor.c \
	io/labels.c io/labels.h \
	io/labels_npz.c \
	io/market.c io/market.h \
	io/market_expand.c \
	io/model.c \
	io/npy.c io/npy.h \
	io/npy_tensor.c io/npy_tensor.h \
	io/npz.c io/npz.h \
	io/npz_format.c io/npz_format.h \
	io/output.c io/output.h \
	io/packed.c io/packed.h \
	io/places.c io/places.h \
	io/planc.c \
	io/planted.c \
	io/qr_file.c \
	io/repeats.c io/repeats.h \
	io/replace.c io/replace.h \
	io/row_parts.c \
	io/rows.c io/rows.h \
	io/scan.c io/scan.h \
	io/scipy.c \
	io/shared_file.c io/shared_file.h \
	io/spell.c \
	io/splatt.c \
	io/table.c io/table.h \
	io/table_fields.c \
	io/table_sniff.c \
	io/table_write.c \
	io/tensor_labels.c \
	io/text.c io/text.h \
	io/toolbox.c io/toolbox.h \
	io/write.c \
	io/zip_draft.c io/zip_draft.h \
	io/csv/coordinates.c \
	io/csv/format.c \
	io/csv/margins.c \
	io/csv/matrix.c \
	io/csv/model.c \
	io/csv/sheet.c io/csv/sheet.h \
	io/matlab/check.c \
	io/matlab/format.c \
	io/matlab/matlab.h

noinst_LTLIBRARIES += io/libmatlab.la
libcore_la_LIBADD += io/libmatlab.la
io_libmatlab_la_CPPFLAGS = $(AM_CPPFLAGS) $(MATIO_CPPFLAGS)
if HAVE_MATIO
io_libmatlab_la_SOURCES = io/matlab/loader.c io/matlab/loader.h io/matlab/read.c io/matlab/write.c
io_libmatlab_la_LIBADD = -ldl
else
io_libmatlab_la_SOURCES = io/matlab/absent.c
endif
