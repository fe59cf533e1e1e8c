/* Sorts any number of fixed-size records in bounded memory, using a temporary file once they are
 * many. A record is a few 64-bit words, and is ordered by its first word and then its second. */
#ifndef BASE_EXTERNAL_SORT_H
#define BASE_EXTERNAL_SORT_H

#include "base/spool.h"

enum { EXTERNAL_SORT_MAX_WORDS = 8 };

/* A stretch of the spool that is in order. */
struct sorted_run {
    uint64_t head[EXTERNAL_SORT_MAX_WORDS]; /* the next record */
    uint64_t offset, end;                   /* where the run's further records lie in the spool */
    struct input *input;                    /* open only while the run is being read */
};

/* Set the first two members, and leave the rest zero. */
struct external_sort {
    size_t record_bytes; /* 16 to 64, in whole words */
    size_t batch_bytes;  /* how much is sorted in memory; 0 for a good default */

    struct error failure; /* set for good; from then on records are ignored, and none come back */
    ARRAY(uint64_t) batch, spare;
    size_t taken_words;
    struct spool spool;
    ARRAY(struct sorted_run) runs; /* a heap, once reading has begun */
    bool is_reading;
};

void external_sort_add(struct external_sort *sorter, const void *record);
/* Takes the least record that is left. Nothing may be added after the first call. */
bool external_sort_next(struct external_sort *sorter, void *record);
/* Frees the sorter. Returns false if it had failed. */
bool external_sort_close(struct external_sort *sorter, struct error *error);

#endif
