heddle_sources += \
	lib/ir/builder.h \
	lib/ir/helpers.def \
	lib/ir/ir.h \
	lib/ir/ops.def \
	lib/ir/passes.h
heddle_sources += \
	lib/ir/helpers/arithmetic.def \
	lib/ir/helpers/math.def \
	lib/ir/helpers/matrix.def \
	lib/ir/helpers/runtime.def \
	lib/ir/helpers/runtime_calls.def \
	lib/ir/helpers/texture.def
