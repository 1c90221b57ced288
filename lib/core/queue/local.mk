heddle_sources += \
	lib/core/queue/capture.c \
	lib/core/queue/capture.h \
	lib/core/queue/chore.c \
	lib/core/queue/chore.h \
	lib/core/queue/command.c \
	lib/core/queue/command.h \
	lib/core/queue/default_stream.c \
	lib/core/queue/event.c \
	lib/core/queue/event.h \
	lib/core/queue/fence.c \
	lib/core/queue/fence.h \
	lib/core/queue/pause.c \
	lib/core/queue/pause.h \
	lib/core/queue/retire.c \
	lib/core/queue/retire.h \
	lib/core/queue/shared_event.c \
	lib/core/queue/shared_event.h \
	lib/core/queue/stall.c \
	lib/core/queue/stall.h \
	lib/core/queue/stream.c \
	lib/core/queue/stream.h \
	lib/core/queue/synchronize.c \
	lib/core/queue/synchronize.h \
	lib/core/queue/wait.c \
	lib/core/queue/work.c \
	lib/core/queue/work.h
