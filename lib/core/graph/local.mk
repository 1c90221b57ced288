heddle_sources += \
	lib/core/graph/action.c \
	lib/core/graph/action.h \
	lib/core/graph/action_attributes.c \
	lib/core/graph/action_describe.c \
	lib/core/graph/action_parameters.c \
	lib/core/graph/capture.c \
	lib/core/graph/capture.h \
	lib/core/graph/condition.c \
	lib/core/graph/condition.h \
	lib/core/graph/copy.c \
	lib/core/graph/dot.c \
	lib/core/graph/edge.c \
	lib/core/graph/edge.h \
	lib/core/graph/exec.c \
	lib/core/graph/exec.h \
	lib/core/graph/frontier.c \
	lib/core/graph/frontier.h \
	lib/core/graph/graph.c \
	lib/core/graph/graph.h \
	lib/core/graph/launch.c \
	lib/core/graph/lifetime.c \
	lib/core/graph/lifetime.h \
	lib/core/graph/memory.c \
	lib/core/graph/memory.h \
	lib/core/graph/user_object.c \
	lib/core/graph/user_object.h
