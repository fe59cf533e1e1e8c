/* A view answers one question about a profile, as a table. registry.c lists them all.
 *
 * A command loads the profile with the view's `needs`, and calls view_run(). The view fills a table
 * (table.h) with typed values, and src/render decides how they look. */
#ifndef VIEWS_VIEW_H
#define VIEWS_VIEW_H

#include "load/loader.h"
#include "views/table.h"

enum { ROWS_FOR_PROGRAMS = 100000 };

struct view_options {
    uint64_t row_limit;      /* 0 for all; a view with very many rows may stop there */
    bool has_default_bound;  /* the limit is ROWS_FOR_PROGRAMS, and the user did not choose it */
    struct pattern function; /* which functions to look at, in views that look at a few */
    string_list source_directories;
    struct quantity bucket; /* the length of a row of the timeline */
    bool by_task;           /* list the tasks that other time went to */
    bool by_method;         /* give each method of binder a row */
    const char *sort;       /* the key of a column; NULL for the view's own order */
};

struct view_request {
    struct profile *profile; /* a view may add notes, and changes nothing else */
    size_t metric;
    const struct view_options *options;
    const struct load_options *load;
};

struct view {
    const char *name;
    const char *summary; /* the table's title, and the view's line in --help */
    unsigned needs;
    bool chooses_rows;        /* see load_options.leaves_choosing_to_view */
    bool sorts_itself;        /* its rows are a sequence, which it sorts itself for --sort */
    bool prefers_wall_time;   /* where the input has it, and the user chose no metric */
    bool is_listing;          /* people see all of its rows by default */
    uint64_t rows_for_people; /* its default row limit, if the usual one is too low */
    /* Its rows can far outnumber the functions, so programs too get only ROWS_FOR_PROGRAMS. */
    bool is_bounded;
    /* Adds columns and rows, the most important first. A question that this input cannot answer is
     * an ERROR_USAGE that says which inputs can. */
    bool (*build)(const struct view_request *request, struct table *table, struct error *error);
};

extern const struct view annotate_view, blocks_view, callers_view, calls_view, classes_view,
    coverage_view, edges_view, flat_view, latency_view, lines_view, modules_view, packages_view,
    peek_view, jank_view, startups_view, states_view, tests_view, threads_view, tiers_view,
    timeline_view, tree_view;
extern const struct view binder_view, locks_view, waits_view;

/* The view with that index, or NULL past the last. */
const struct view *view_at(size_t index);
/* An unknown name is an ERROR_USAGE. */
const struct view *view_find(const char *name, struct error *error);

/* Initializes `table` and fills it. Free the table whether or not this succeeds. */
bool view_run(const struct view *view, const struct view_request *request, struct table *table,
              struct error *error);

#endif
