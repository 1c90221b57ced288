heddle_sources += \
	lib/ptx/lower.h \
	lib/ptx/math/opcodes.def \
	lib/ptx/matrix/opcodes.def \
	lib/ptx/opcodes.def \
	lib/ptx/ptx.h \
	lib/ptx/syntax.h \
	lib/ptx/texture/opcodes.def \
	lib/ptx/types.def
