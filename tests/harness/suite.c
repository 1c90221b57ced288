#include "tests/harness/suite.h"

#include "simt/confine.h"

TCase *hd_test_case(Suite *suite, const char *name)
{
    TCase *test_case = tcase_create(name);
    tcase_set_timeout(test_case, 120);
    suite_add_tcase(suite, test_case);
    return test_case;
}

static hd_permit allow_anything(const heddle_context *context, uint64_t address, bool writes)
{
    (void)context;
    (void)address;
    (void)writes;
    return (hd_permit){.window.end = INT64_MAX};
}

void hd_test_unconfine(void)
{
    hd_core.find_window = allow_anything;
}

int main(void)
{
    SRunner *runner = srunner_create(hd_test_suite());
    srunner_set_tap(runner, "-");
    srunner_run_all(runner, CK_SILENT);
    const bool passed = srunner_ntests_run(runner) && !srunner_ntests_failed(runner);
    srunner_free(runner);
    return !passed;
}
