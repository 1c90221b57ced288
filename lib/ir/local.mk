heddle_sources += \
	lib/ir/builder.c \
	lib/ir/builder.h \
	lib/ir/dead_code.c \
	lib/ir/edit.c \
	lib/ir/evaluate.c \
	lib/ir/helpers.def \
	lib/ir/ir.c \
	lib/ir/ir.h \
	lib/ir/names.h \
	lib/ir/ops.def \
	lib/ir/order.c \
	lib/ir/parse.c \
	lib/ir/passes.h \
	lib/ir/print.c \
	lib/ir/ssa.c \
	lib/ir/validate.c
heddle_sources += \
	lib/ir/helpers/arithmetic.def \
	lib/ir/helpers/math.def \
	lib/ir/helpers/matrix.def \
	lib/ir/helpers/runtime.def \
	lib/ir/helpers/runtime_calls.def \
	lib/ir/helpers/texture.def
