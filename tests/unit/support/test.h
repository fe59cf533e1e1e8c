/* What every unit test includes. */
#ifndef TESTS_UNIT_SUPPORT_TEST_H
#define TESTS_UNIT_SUPPORT_TEST_H

#include <check.h>
#include <stdint.h>

#include "base/error.h"

/* Each test program defines this, and adds its tests. */
void add_tests(TCase *tests);

/* Fails the test, with the error's message, unless the call succeeds. */
#define assert_ok(call, error) ck_assert_msg(call, "%s: %s", #call, (error)->message)

/* The path of a file in testdata/. It is valid until the next call. */
const char *testdata_path(const char *name);

/* A number below `bound`, from a generator whose state starts as a seed. */
uint64_t random_below(uint64_t *state, uint64_t bound);

#endif
