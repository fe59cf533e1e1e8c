/* Joins processes to packages by the app id within their uids. An app id that several packages
 * share names none of them. */
#include "formats/perfetto/installed_packages.h"

#include "base/proto_message.h"

enum { LIST_PACKAGE = 1, LISTED_NAME = 1, LISTED_UID = 2 };
/* Each user of a device has this many uids. The remainder of a uid is the app's id. */
enum { UIDS_PER_USER = 100000 };

#define SHARED_ID UINT32_MAX

void installed_packages_read(struct installed_packages *packages, struct profile *profile,
                             struct span list)
{
    struct cursor in = cursor_over(list);
    for (struct span package; next_bytes(&in, LIST_PACKAGE, &package);) {
        uint64_t app_id = first_number(package, LISTED_UID) % UIDS_PER_USER;
        string_id name = profile_string_id(profile, first_bytes(package, LISTED_NAME));
        string_id known = map_get(&packages->by_app_id, app_id);
        if (name != 0 && app_id != 0)
            profile_check(profile, map_put(&packages->by_app_id, app_id,
                                           known && known != name ? SHARED_ID : name));
    }
}

void installed_packages_add_process(struct installed_packages *packages, struct profile *profile,
                                    int32_t pid, uint64_t uid)
{
    if (uid % UIDS_PER_USER != 0)
        profile_check(profile,
                      map_put(&packages->app_ids, (uint32_t)pid, (uint32_t)(uid % UIDS_PER_USER)));
}

void installed_packages_apply(const struct installed_packages *packages, struct profile *profile)
{
    for (thread_id id = (thread_id)profile->threads.count - 1;
         id > 0 && thread_at(profile, id)->recording == profile->recordings.count - 1; id--) {
        uint32_t app_id = map_get(&packages->app_ids, (uint32_t)thread_at(profile, id)->pid);
        string_id name = map_get(&packages->by_app_id, app_id);
        if (name != 0 && name != SHARED_ID)
            profile_check(profile, map_put(&profile->packages, id, name));
    }
}

void installed_packages_free(struct installed_packages *packages)
{
    map_free(&packages->by_app_id);
    map_free(&packages->app_ids);
}
