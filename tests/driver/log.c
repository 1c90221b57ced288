/* Callbacks for Heddle's messages. */
#include "tests/driver/support.h"

#include <stdio.h>
#include <string.h>

typedef struct heard {
    int count;
    CUlogLevel level;
    char text[256];
    CUlogsCallbackHandle to_unregister;
} heard;

static void hear(void *data, CUlogLevel level, char *message, size_t length)
{
    heard *last = data;
    last->count++;
    last->level = level;
    ck_assert_uint_eq(strlen(message), length);
    snprintf(last->text, sizeof last->text, "%s", message);
    if (last->to_unregister)
        OK(cuLogsUnregisterCallback(last->to_unregister));
}

static void cause_an_error(void)
{
    CUcontext context;
    CUmodule module;
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxSetCurrent(context));
    FAILS(cuModuleLoadData(&module, "\177ELF\2\1"), NO_BINARY_FOR_GPU);
}

START_TEST(a_callback_hears_errors_and_warnings_until_it_is_unregistered)
{
    heard last = {0};
    CUlogsCallbackHandle handle;
    OK(cuLogsRegisterCallback(hear, &last, &handle));
    cause_an_error();
    ck_assert(last.count == 1 && last.level == CU_LOG_LEVEL_ERROR);
    ck_assert_ptr_eq(strstr(last.text, "the image holds no PTX"), last.text);
    FAILS(cuLogsCurrent(&(CUlogIterator){0}, 0), NOT_SUPPORTED);
    ck_assert(last.count == 2 && last.level == CU_LOG_LEVEL_WARNING);
    ck_assert_str_eq(last.text, "cuLogsCurrent is not supported");
    OK(cuLogsUnregisterCallback(handle));
    cause_an_error();
    ck_assert_int_eq(last.count, 2);
    FAILS(cuLogsUnregisterCallback(handle), INVALID_VALUE);
    FAILS(cuLogsRegisterCallback(NULL, NULL, &handle), INVALID_VALUE);
}
END_TEST

START_TEST(a_callback_may_unregister_itself)
{
    heard once = {0}, always = {0};
    OK(cuLogsRegisterCallback(hear, &once, &once.to_unregister));
    CUlogsCallbackHandle handle;
    OK(cuLogsRegisterCallback(hear, &always, &handle));
    cause_an_error();
    cause_an_error();
    OK(cuLogsUnregisterCallback(handle));
    ck_assert(once.count == 1 && always.count == 2);
}
END_TEST

void add_log_tests(Suite *suite)
{
    ADD_TESTS(suite, "log", a_callback_hears_errors_and_warnings_until_it_is_unregistered,
              a_callback_may_unregister_itself);
}
