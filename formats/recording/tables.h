/* Builds the tables of a recording from their records, for the decoder. */
#ifndef FORMATS_RECORDING_TABLES_H
#define FORMATS_RECORDING_TABLES_H

#include "base/interner.h"
#include "formats/recording/decoder.h"

/* Starts as {0}. */
struct table_reader {
    struct recording_tables tables;
    struct interner strings; /* all that the tables point to */
    bool is_out_of_memory;
};

/* False at the first record that makes no sense, or when memory runs out. The tables stay sound. */
bool table_reader_add(struct table_reader *reader, struct span records);

/* Reads the last chunk. False if it makes no sense. */
bool table_reader_end(struct table_reader *reader, struct span payload);

void table_reader_free(struct table_reader *reader);

#endif
