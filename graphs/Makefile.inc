pkginclude_HEADERS += include/polyad/cp_plan.h include/polyad/qr_graph.h include/polyad/sizes.h

libcore_la_SOURCES += \
	graphs/checkpoint.h \
	graphs/data.h \
	graphs/ranges.c graphs/ranges.h \
	graphs/tensor.c graphs/tensor.h \
	graphs/tune.c graphs/tune.h

libcore_la_SOURCES += \
	graphs/cp/agreement.c \
	graphs/cp/axis.c graphs/cp/axis.h \
	graphs/cp/builder.c graphs/cp/builder.h \
	graphs/cp/cancellation.c \
	graphs/cp/census.c graphs/cp/census.h \
	graphs/cp/chain.c graphs/cp/chain.h \
	graphs/cp/checkpoint.c \
	graphs/cp/consistency.c \
	graphs/cp/cosines.c graphs/cp/cosines.h \
	graphs/cp/dense.c \
	graphs/cp/dense_residual.c \
	graphs/cp/duplicates.c graphs/cp/duplicates.h \
	graphs/cp/estimate.c \
	graphs/cp/exchanges.c \
	graphs/cp/export.c \
	graphs/cp/grid.c graphs/cp/grid.h \
	graphs/cp/grouping.c graphs/cp/grouping.h \
	graphs/cp/hole_systems.c \
	graphs/cp/holes.c graphs/cp/holes.h \
	graphs/cp/idle.c \
	graphs/cp/judge.c \
	graphs/cp/layout.c graphs/cp/layout.h \
	graphs/cp/methods.c \
	graphs/cp/model.c graphs/cp/model.h \
	graphs/cp/norm.c \
	graphs/cp/observed.c graphs/cp/observed.h \
	graphs/cp/peaks.c graphs/cp/peaks.h \
	graphs/cp/plan.c \
	graphs/cp/planted.c \
	graphs/cp/plots.c \
	graphs/cp/precise.c graphs/cp/precise.h \
	graphs/cp/predict.c \
	graphs/cp/prepare.c \
	graphs/cp/race.c \
	graphs/cp/request.c \
	graphs/cp/revive.c \
	graphs/cp/sample_start.c \
	graphs/cp/schedule.c \
	graphs/cp/shares.c graphs/cp/shares.h \
	graphs/cp/slices.c graphs/cp/slices.h \
	graphs/cp/solve.c \
	graphs/cp/solver.c graphs/cp/solver.h \
	graphs/cp/sparse.c \
	graphs/cp/sparse_residual.c \
	graphs/cp/spread.c graphs/cp/spread.h \
	graphs/cp/spread_dense.c \
	graphs/cp/spread_entries.c \
	graphs/cp/start.c \
	graphs/cp/subgraph.c \
	graphs/cp/svd_start.c \
	graphs/cp/tiling.c graphs/cp/tiling.h \
	graphs/cp/times.c \
	graphs/cp/tree.c graphs/cp/tree.h \
	graphs/cp/tune.c \
	graphs/cp/unit_norm.c graphs/cp/unit_norm.h \
	graphs/cp/update.c

libcore_la_SOURCES += \
	graphs/qr/builder.c \
	graphs/qr/deliver.c \
	graphs/qr/options.c \
	graphs/qr/parts.c \
	graphs/qr/plan.c graphs/qr/plan.h \
	graphs/qr/schedule.c \
	graphs/qr/stream.c graphs/qr/stream.h \
	graphs/qr/subgraph.c
