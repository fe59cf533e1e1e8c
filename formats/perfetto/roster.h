/* The processes and threads of one session. Their numbers get reused, so a number finds whoever
 * holds it at `now`, and changes must come in time order. */
#ifndef FORMATS_PERFETTO_ROSTER_H
#define FORMATS_PERFETTO_ROSTER_H

#include "model/profile.h"

#define NEVER UINT64_MAX

/* A name gives way to one of the same or a higher rank. */
enum name_rank { RANK_FTRACE = 1, RANK_PROCESS_TREE, RANK_DESCRIPTOR };

struct roster_process {
    int32_t pid, parent_pid;
    uint32_t name; /* a label */
    uint64_t end;
    bool has_track;
};

struct roster_thread {
    int32_t tid;
    uint32_t process; /* 0 while unknown */
    uint32_t sibling; /* a thread known to be of the same process, if that is unknown */
    uint32_t older;   /* the holder of the tid before it */
    uint32_t name;
    enum name_rank name_rank;
    uint32_t lane;
    uint64_t end;
    bool has_track;
};

/* Both are numbered from 1. Number 0 comes back when memory runs out, and can be looked up. */
struct roster {
    struct profile *profile;
    uint64_t now;
    ARRAY(struct roster_process) processes;
    ARRAY(struct roster_thread) threads;
    struct map by_pid, by_tid;
};

bool roster_init(struct roster *roster, struct profile *profile);
void roster_free(struct roster *roster);

/* These two add it if it is unknown. A `pid` of 0 or less fits any thread. */
uint32_t roster_find_process(struct roster *roster, int32_t pid);
uint32_t roster_find_thread(struct roster *roster, int32_t tid, int32_t pid);

/* These two end whoever held the number. */
uint32_t roster_start_process(struct roster *roster, int32_t pid);
uint32_t roster_start_thread(struct roster *roster, int32_t tid, uint32_t sibling);
void roster_end_thread(struct roster *roster, int32_t tid);

void roster_name_thread(struct roster *roster, uint32_t thread, uint32_t name, enum name_rank rank);

/* Once all changes are in: who held these numbers at `time`, and until when. */
uint32_t roster_thread_at(const struct roster *roster, int32_t tid, int32_t pid, uint64_t time,
                          uint64_t *until);
const struct roster_process *roster_process_of(const struct roster *roster, uint32_t thread);

#endif
