/* Tells call inference which function each block of a recording is in.
 *
 * Symbols come first. Stripped code is divided by its unwind table, which gives the start and end
 * of each function, and where that is silent by the addresses that are known to start one: the
 * targets of all recorded calls and tail calls, and signal handlers. */
#ifndef FORMATS_RECORDING_FUNCTION_MAP_H
#define FORMATS_RECORDING_FUNCTION_MAP_H

#include "formats/recording/module_files.h"
#include "inference/code_map.h"

struct entry_point {
    uint64_t address; /* in the module's file */
};

typedef ARRAY(struct entry_point) entry_point_list;

struct module_code {
    struct found_module found;     /* its id is 0 until the module's code runs */
    entry_point_list entry_points; /* in order, once the map is open */
    size_t sorted_count;
    struct map whole_functions; /* from the address of a cold part to 1 + the index of a symbol */
};

struct function_map {
    const struct reading *reading;
    const struct recording_tables *tables;
    struct code_map *code;
    struct module_code *modules;
    struct map signal_handlers;
    bool *has_run; /* by the index of a name in header.functions */
    struct text demangled;
};

/* False when memory runs out. Close the map either way. */
bool function_map_open(struct function_map *map, const struct reading *reading,
                       const struct recording_tables *tables, struct code_map *code);
void function_map_close(struct function_map *map);

/* The two callbacks of struct code_source. The context is the map. */
struct machine_code function_map_code_of(void *context, uint32_t block);
void function_map_locate(void *context, uint32_t number);

/* Fills profile->code.functions from the symbols of every module whose code ran. */
void function_map_list_functions(struct function_map *map);

#endif
