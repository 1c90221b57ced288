heddlelib_PROGRAMS += stage/lib/heddle/heddle-sim.so
stage_lib_heddle_heddle_sim_so_SOURCES = \
	drivers/sim/allocations.c \
	drivers/sim/allocations.h \
	drivers/sim/check/access.c \
	drivers/sim/check/async.c \
	drivers/sim/check/bounds.c \
	drivers/sim/check/byte_set.c \
	drivers/sim/check/byte_set.h \
	drivers/sim/check/check.h \
	drivers/sim/check/cluster.c \
	drivers/sim/check/copies.c \
	drivers/sim/check/endless.c \
	drivers/sim/check/findings.c \
	drivers/sim/check/findings.h \
	drivers/sim/check/instrument.c \
	drivers/sim/check/library.c \
	drivers/sim/check/mbarrier.c \
	drivers/sim/check/order.c \
	drivers/sim/check/proxy.c \
	drivers/sim/check/race.c \
	drivers/sim/check/registers.c \
	drivers/sim/check/shadow.c \
	drivers/sim/check/shadow.h \
	drivers/sim/check/strict_host.c \
	drivers/sim/check/sync.c \
	drivers/sim/check/taint.c \
	drivers/sim/check/taint.h \
	drivers/sim/check/tool.c \
	drivers/sim/check/touch.c \
	drivers/sim/clock.h \
	drivers/sim/commands.c \
	drivers/sim/commands.h \
	drivers/sim/driver.c \
	drivers/sim/gate.c \
	drivers/sim/gate.h \
	drivers/sim/grid.c \
	drivers/sim/kernel.c \
	drivers/sim/profile/async.c \
	drivers/sim/profile/count.c \
	drivers/sim/profile/counters.def \
	drivers/sim/profile/instrument.c \
	drivers/sim/profile/managed.c \
	drivers/sim/profile/nvtx.c \
	drivers/sim/profile/parameters.def \
	drivers/sim/profile/profile.h \
	drivers/sim/profile/ranges.h \
	drivers/sim/profile/stalls.def \
	drivers/sim/profile/timeline.c \
	drivers/sim/profile/timing.c \
	drivers/sim/profile/tool.c \
	drivers/sim/protocol.h \
	drivers/sim/session.c \
	drivers/sim/session.h \
	drivers/sim/sim.h \
	drivers/sim/stack.c \
	drivers/sim/stack.h \
	drivers/sim/wait_loops.c
stage_lib_heddle_heddle_sim_so_LDFLAGS = $(shared_ldflags) \
	-Wl,--version-script,$(srcdir)/drivers/sim/sim.map
stage_lib_heddle_heddle_sim_so_LDADD = $(libheddle) $(JANSSON_LIBS) -ldl
EXTRA_DIST += drivers/sim/sim.map

# heddle check, heddle profile and heddle occupancy.
tool_sources += \
	tools/heddle/check.c \
	tools/heddle/occupancy.c \
	tools/heddle/occupancy.h \
	tools/heddle/profile.c \
	tools/heddle/profile.h \
	tools/heddle/profile_advice.c \
	tools/heddle/profile_charts.c \
	tools/heddle/profile_html.c \
	tools/heddle/profile_html.h \
	tools/heddle/profile_ranges.c \
	tools/heddle/profile_report.c \
	tools/heddle/profile_summary.c \
	tools/heddle/profile_text.c \
	tools/heddle/profile_trace.c \
	tools/heddle/watch.c \
	tools/heddle/watch.h \
	tools/heddle/watch_lines.c
