/* A tree of files as the kernel's "Control Group v2" document describes them. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/allowance.h"
#include "support/check.h"

static const char *const FILES[] = {"limit", "slice/limit", "slice/service/limit"};

static size_t least_of(const char *root, const char *slice, const char *service) {
    const char *const lines[] = {root, slice, service};
    for (size_t i = 0; i < 3; i++) {
        FILE *file = fopen(FILES[i], "we");
        assert_non_null(file);
        fprintf(file, "%s\n", lines[i]);
        fclose(file);
    }
    char group[] = "/slice/service";
    size_t least = cgroup_least(".", group, "limit");
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(unlink(FILES[i]), 0);
    return least;
}

static void any_group_above_binds_memory(void **state) {
    (void)state;
    assert_int_equal(least_of("max", "max", "max"), SIZE_MAX);
    assert_int_equal(least_of("max", "1048576", "8589934592"), 1048576);
    assert_int_equal(least_of("4096", "max", "8192"), 4096);
}

static void a_quota_gives_the_cores_that_can_use_it_up(void **state) {
    (void)state;
    assert_int_equal(least_of("max 100000", "max 100000", "max 100000"), SIZE_MAX);
    assert_int_equal(least_of("max 100000", "250000 100000", "max 100000"), 3);
    assert_int_equal(least_of("800000 100000", "max 100000", "20000 50000"), 1);
}

int main(void) {
    char folder[] = "/tmp/totum-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) || mkdir("slice", 0700) || mkdir("slice/service", 0700))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_group_above_binds_memory),
        cmocka_unit_test(a_quota_gives_the_cores_that_can_use_it_up)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return failed || rmdir("slice/service") || rmdir("slice") || rmdir(folder);
}
