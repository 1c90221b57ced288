heddle_sources += \
	lib/ptx/math/algebraic.c \
	lib/ptx/math/approximate.c \
	lib/ptx/math/coefficients.h \
	lib/ptx/math/expand.h \
	lib/ptx/math/exponential.c \
	lib/ptx/math/formula.c \
	lib/ptx/math/formula.h \
	lib/ptx/math/library.c \
	lib/ptx/math/logarithm.c \
	lib/ptx/math/trigonometric.c
EXTRA_DIST += lib/ptx/math/fit.py
