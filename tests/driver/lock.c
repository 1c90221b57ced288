/* The core's lock: its assertions, and that slow work leaves it free. */
#include "tests/driver/support.h"

#include "core/base/lock.h"
#include "core/memory/memory.h"
#include "core/queue/command.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

START_TEST(a_call_without_the_lock_aborts)
{
    start("sm_80");
    divert(STDERR_FILENO);
    hd_memory_find(NULL);
}
END_TEST

static void keep(hd_object *object)
{
    (void)object;
}

START_TEST(one_release_too_many_aborts)
{
    static const hd_object_type type = {.destroy = keep};
    hd_object object;
    divert(STDERR_FILENO);
    hd_lock();
    hd_object_init(&object, &type, NULL);
    hd_object_release(&object);
    hd_object_release(&object);
}
END_TEST

enum { NODES = 100000 };

static struct {
    CUcontext context;
    CUstream stream;
    CUevent event;
    CUgraphExec exec;
    uint64_t id_before;
    atomic_bool has_ended;
    bool cut_in;
} launch;

/* Once it gets the lock in mid-launch, it does the worst that it can: it queues a record behind the
 * launch, of the event that the last node awaits, and destroys the graph. */
static void cut_in(void)
{
    while (!launch.has_ended && !launch.cut_in) {
        hd_lock();
        uint64_t made = hd_command_latest_id() - launch.id_before;
        if ((launch.cut_in = made > 0 && made < NODES)) {
            OK(cuEventRecord(launch.event, launch.stream));
            OK(cuGraphExecDestroy(launch.exec));
        }
        hd_unlock();
    }
}

static void launch_or_cut_in(size_t index)
{
    OK(cuCtxSetCurrent(launch.context));
    if (index) {
        cut_in();
        return;
    }
    OK(cuGraphLaunch(launch.exec, launch.stream));
    launch.has_ended = true;
}

START_TEST(a_large_graphs_launch_lets_other_threads_in)
{
    launch.context = start("sm_80").context;
    launch.stream = new_stream(0);
    launch.event = new_event(0);
    _Atomic uint32_t *word = new_words(1);
    CUgraph graph;
    CUgraphNode last;
    OK(cuGraphCreate(&graph, 0));
    for (size_t i = 0; i < NODES; i++)
        OK(cuGraphAddEmptyNode(&last, graph, (CUgraphNode[]){i ? last : NULL}, i > 0));
    OK(cuGraphAddEventWaitNode(&last, graph, (CUgraphNode[]){last}, 1, launch.event));
    const CUDA_MEMSET_NODE_PARAMS fill = {ADDRESS(word), 4, 7, 4, 1, 1};
    OK(cuGraphAddMemsetNode(&last, graph, (CUgraphNode[]){last}, 1, &fill, launch.context));
    OK(cuGraphInstantiate(&launch.exec, graph, 0));
    /* On a crowded machine the other thread may not run in time. */
    for (int attempt = 0; attempt < 50 && !launch.cut_in; attempt++) {
        *word = 0;
        launch.has_ended = false;
        launch.id_before = hd_command_latest_id();
        run_threads(2, launch_or_cut_in);
        OK(cuStreamSynchronize(launch.stream));
        ck_assert_uint_eq(*word, 7);
    }
    ck_assert(launch.cut_in);
}
END_TEST

static struct {
    CUcontext context;
    CUdeviceptr memory;
    atomic_bool has_ended;
    bool saw_copy;
} export;

/* While it is copied, the memory is read-only. A system call that writes it then fails. It is made
 * directly, since ThreadSanitizer would not see that mprotect orders it before the copy. */
static void watch_for_copy(void)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    while (!export.has_ended && !export.saw_copy) {
        ck_assert_int_eq(write(ends[1], "x", 1), 1);
        hd_lock();
        export.saw_copy = syscall(SYS_read, ends[0], hd_pointer(export.memory), 1) < 0;
        hd_unlock();
    }
    close(ends[0]);
    close(ends[1]);
}

static void export_or_watch(size_t index)
{
    OK(cuCtxSetCurrent(export.context));
    if (index) {
        watch_for_copy();
        return;
    }
    CUipcMemHandle handle;
    OK(cuIpcGetMemHandle(&handle, export.memory));
    export.has_ended = true;
}

START_TEST(an_export_copies_without_the_lock)
{
    const size_t bytes = 64 * MIB;
    export.context = start("sm_80").context;
    for (int attempt = 0; attempt < 50 && !export.saw_copy; attempt++) {
        OK(cuMemAlloc(&export.memory, bytes));
        OK(cuMemsetD8(export.memory, 1, bytes));
        export.has_ended = false;
        run_threads(2, export_or_watch);
        ck_assert_uint_eq(read_word(export.memory + bytes - 4), 0x01010101);
        OK(cuMemFree(export.memory));
    }
    ck_assert(export.saw_copy);
}
END_TEST

void add_lock_tests(Suite *suite)
{
    ADD_TESTS(suite, "lock", a_large_graphs_launch_lets_other_threads_in,
              an_export_copies_without_the_lock);
    TCase *assertions = hd_test_case(suite, "assertions");
    tcase_add_test_raise_signal(assertions, a_call_without_the_lock_aborts, SIGABRT);
    tcase_add_test_raise_signal(assertions, one_release_too_many_aborts, SIGABRT);
}
