/* Parts that are not written yet. Each refuses, or does nothing. */
#include "pending/pending.h"

PENDING_VIEW(tests);
struct testrun *testrun_open(const struct testrun_options *options, struct error *error) { (void)NOT_YET(error); return NULL; }
void testrun_free(struct testrun *testrun) {}
bool testrun_mark(struct testrun *testrun, struct profile *profile, struct error *error) { return NOT_YET(error); }
