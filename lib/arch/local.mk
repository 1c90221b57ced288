# Only headers. An architecture's folder is found by its name, so a new one needs no line here.
heddle_sources += \
	lib/arch/fiber.h \
	lib/arch/halves.h \
	lib/arch/interrupted.h \
	lib/arch/loading.h \
	lib/arch/memory.h \
	lib/arch/processor.h \
	lib/arch/toolchain.h \
	lib/arch/vectors.h
EXTRA_DIST += $(wildcard $(srcdir)/lib/arch/*/*)
