/* Which package each process runs. The package list gives each package's uid, and the process tree
 * each process's. A process's own name may be another, or still be the zygote's. */
#ifndef FORMATS_PERFETTO_INSTALLED_PACKAGES_H
#define FORMATS_PERFETTO_INSTALLED_PACKAGES_H

#include "model/profile.h"

/* Starts as {0}. */
struct installed_packages {
    struct map by_app_id; /* the name, or a mark if several packages share the id */
    struct map app_ids;   /* by pid */
};

void installed_packages_read(struct installed_packages *packages, struct profile *profile,
                             struct span list);
void installed_packages_add_process(struct installed_packages *packages, struct profile *profile,
                                    int32_t pid, uint64_t uid);
/* Fills in profile->packages for the threads of the latest recording. */
void installed_packages_apply(const struct installed_packages *packages, struct profile *profile);
void installed_packages_free(struct installed_packages *packages);

#endif
