/* The view `annotate`: source lines and instructions, each with its cost. */
#include <inttypes.h>

#include "aggregate/line_costs.h"
#include "arch/disassembler.h"
#include "base/path.h"
#include "views/source_files.h"
#include "views/view_options.h"

enum {
    HOTTEST_FUNCTIONS = 5,
    CONTEXT_LINES = 3,     /* around each line that has a cost */
    LONGEST_FULL_GAP = 12, /* a longer run of lines with no cost is left out */
};

enum {
    AT_KIND = 3, /* after the function's columns */
    AT_FILE,
    AT_SELF,
    AT_TOTAL,
    AT_RUNS,
    AT_CYCLES,
    AT_LINE,
    AT_ADDRESS,
    AT_TEXT,
    AT_CODE,
};

static const struct column columns[] = {
    {.key = "kind", .type = COLUMN_TEXT, .audience = FOR_PROGRAMS},
    {.key = "file", .type = COLUMN_TEXT, .audience = FOR_PROGRAMS},
    {.key = "self", .type = COLUMN_WEIGHT},
    {.key = "total", .type = COLUMN_WEIGHT},
    {.key = "runs", .type = COLUMN_COUNT},
    {.key = "cycles", .type = COLUMN_COUNT},
    {.key = "line", .type = COLUMN_ID},
    {.key = "address", .type = COLUMN_ID, .audience = FOR_PROGRAMS},
    {.key = "text", .type = COLUMN_TEXT, .audience = FOR_PROGRAMS},
    {.key = "code", .type = COLUMN_TEXT, .audience = FOR_PEOPLE},
};

/* A function, and its run of the sorted line costs. */
struct hot_function {
    const struct function *function;
    struct cost cost;
    const struct line_cost *first, *end;
};

typedef ARRAY(struct hot_function) hot_function_list;

struct listing {
    const struct profile *profile;
    struct table *table;
    struct sources sources;
    struct disassembler *disassembler;
    struct interner remarked;
    struct text scratch;

    /* The function and the file that are being listed. */
    function_id function;
    const char *recorded_file;
    const struct source_file *source; /* may be NULL */
    uint64_t next_line;               /* the first that has been neither shown nor passed over */
};

static void remark_once(struct listing *listing, const char *sentence)
{
    if (interner_find(&listing->remarked, span_of(sentence)))
        return;
    if (!interner_add(&listing->remarked, span_of(sentence)))
        error_no_memory(&listing->table->failure);
    table_footnote(listing->table, sentence);
}

static void add_row(struct listing *listing, const char *kind, struct cell *row)
{
    function_cells(row, listing->profile, listing->function);
    row[AT_KIND] = text_cell(kind);
    row[AT_FILE] = text_cell(listing->recorded_file);
    table_add_row(listing->table, row);
}

static void add_heading(struct listing *listing, const struct hot_function *hot)
{
    struct table *table = listing->table;
    const char *place = listing->source ? listing->source->path : listing->recorded_file;
    place = *place ? place : module_at(listing->profile, hot->function->module)->path;
    struct cell row[TABLE_MAX_COLUMNS] = {0};
    row[AT_TEXT] = text_cell(listing->source ? table_printf(table, "%s", place) : NULL);
    row[AT_CODE] = text_cell(table_printf(table, "== %s%s%s%s", hot->function->name,
                                          hot->function->signature, *place ? " in " : "", place));
    add_row(listing, "heading", row);
}

/* `cost` is NULL for a line with no cost. */
static void add_line(struct listing *listing, uint64_t line, const struct cost *cost)
{
    const struct source_file *source = listing->source;
    struct cell row[TABLE_MAX_COLUMNS] = {0};
    row[AT_SELF] = optional_cell(cost ? cost->self : 0, cost != NULL);
    row[AT_TOTAL] = optional_cell(cost ? cost->total : 0, cost != NULL);
    row[AT_LINE] = optional_cell(line, line != 0);
    if (source && line != 0 && line <= source->lines.count)
        row[AT_TEXT] = text_cell(table_printf(listing->table, "%s", source->lines.items[line - 1]));
    else if (source && line != 0)
        remark_once(listing, table_printf(listing->table,
                                          "%s is too short to be the source that was compiled.",
                                          source->path));
    row[AT_CODE] = line ? row[AT_TEXT] : text_cell("(no line)");
    add_row(listing, "line", row);
}

/* Shows the source from where the listing stands to just before `end`. */
static void add_context(struct listing *listing, uint64_t end)
{
    uint64_t stop = MIN_OF(end, listing->source ? listing->source->lines.count + 1 : 0);
    for (; listing->next_line < stop; listing->next_line++)
        add_line(listing, listing->next_line, NULL);
}

/* After a function's last line with a cost, a blank line is likely to be past its end. */
static uint64_t end_of_paragraph(const struct listing *listing)
{
    const struct source_file *source = listing->source;
    uint64_t end = listing->next_line;
    while (source && end < listing->next_line + CONTEXT_LINES && end <= source->lines.count &&
           *source->lines.items[end - 1])
        end++;
    return end;
}

static void advance_to(struct listing *listing, uint64_t line)
{
    if (listing->source && line > listing->next_line + LONGEST_FULL_GAP) {
        add_context(listing, listing->next_line + CONTEXT_LINES);
        add_row(listing, "gap", (struct cell[TABLE_MAX_COLUMNS]){[AT_CODE] = text_cell("...")});
        listing->next_line = line - CONTEXT_LINES;
    }
    add_context(listing, line);
    listing->next_line = MAX_OF(listing->next_line, line + 1);
}

static void add_instruction(struct listing *listing, const struct line_cost *line_cost)
{
    const struct instruction *instruction = &line_cost->instruction;
    struct span code = {(const char *)instruction->bytes, instruction->size};
    text_clear(&listing->scratch);
    disassemble(listing->disassembler, code, instruction->address, instruction->set,
                &listing->scratch);
    if (disassembler_absence())
        remark_once(listing, disassembler_absence());
    const char *text = table_printf(listing->table, "%s", text_string(&listing->scratch));
    struct cell row[TABLE_MAX_COLUMNS] = {0};
    row[AT_RUNS] = number_cell(instruction->runs);
    row[AT_CYCLES] = optional_cell(
        instruction->cycles, profile_find_metric(listing->profile, METRIC_CYCLES) != NO_METRIC);
    row[AT_ADDRESS] = number_cell(instruction->address);
    row[AT_TEXT] = text_cell(text);
    row[AT_CODE] = text_cell(
        table_printf(listing->table, "    | %8" PRIx64 "  %s", instruction->address, text));
    add_row(listing, "instruction", row);
}

static void find_source(struct listing *listing, const struct function *function)
{
    struct table *table = listing->table;
    const char *recorded = listing->recorded_file;
    struct source_match match = sources_find(&listing->sources, function, recorded);
    listing->source = match.file && !match.file->trouble ? match.file : NULL;
    if (!match.file)
        remark_once(listing,
                    table_printf(table, "The source %s%s was not found%s.", *recorded ? "" : "of ",
                                 *recorded ? recorded : function->name,
                                 listing->sources.directories->count > 0
                                     ? " under --source-dir"
                                     : "; --source-dir says where to look"));
    else if (match.file->trouble)
        remark_once(listing,
                    table_printf(table, "A source cannot be read. %s.", match.file->trouble));
    else if (match.rival)
        remark_once(listing, table_printf(table, "%s is shown, but %s may be the source instead.",
                                          match.file->path, match.rival));
}

static void begin_file(struct listing *listing, const struct hot_function *hot,
                       const struct line_cost *line_cost)
{
    const struct function *function = hot->function;
    listing->recorded_file = line_cost->file;
    listing->source = NULL;
    if (line_cost->line != 0)
        find_source(listing, function);
    bool starts_here = function->line != 0 && function->line <= line_cost->line &&
                       strcmp(function->file, line_cost->file) == 0;
    listing->next_line =
        starts_here ? function->line : MAX_OF(line_cost->line, CONTEXT_LINES + 1) - CONTEXT_LINES;
    add_heading(listing, hot);
}

/* Lists the line costs from `line_cost` on that are in its file, and returns the one after them. */
static const struct line_cost *list_file(struct listing *listing, const struct hot_function *hot,
                                         const struct line_cost *line_cost)
{
    for (; line_cost < hot->end && strcmp(line_cost->file, listing->recorded_file) == 0;
         line_cost++) {
        if (line_cost->line == 0)
            continue;
        bool is_new_line = line_cost->line >= listing->next_line;
        advance_to(listing, line_cost->line);
        if (is_new_line)
            add_line(listing, line_cost->line, line_cost->is_instruction ? NULL : &line_cost->cost);
        if (line_cost->is_instruction)
            add_instruction(listing, line_cost);
    }
    add_context(listing, end_of_paragraph(listing));
    return line_cost;
}

static void list_function(struct listing *listing, const struct hot_function *hot)
{
    listing->function = hot->first->function;
    const struct line_cost *with_line = hot->first;
    while (with_line < hot->end && with_line->line == 0)
        with_line++;
    if (with_line == hot->end)
        begin_file(listing, hot, hot->first);
    for (const struct line_cost *line_cost = with_line; line_cost < hot->end;) {
        begin_file(listing, hot, line_cost);
        line_cost = list_file(listing, hot, line_cost);
    }
    listing->recorded_file = "";
    for (const struct line_cost *line_cost = hot->first; line_cost < with_line; line_cost++) {
        if (line_cost->is_instruction)
            add_instruction(listing, line_cost);
        else
            add_line(listing, 0, &line_cost->cost);
    }
}

static int compare_functions(const void *a, const void *b)
{
    const struct hot_function *first = a;
    const struct hot_function *second = b;
    int order = COMPARE(second->cost.self, first->cost.self);
    order = order ? order : COMPARE(second->cost.total, first->cost.total);
    order = order ? order : strcmp(first->function->name, second->function->name);
    return order ? order : COMPARE(first->first, second->first);
}

static bool has_detail(const struct line_cost *first, const struct line_cost *end)
{
    for (; first < end; first++)
        if (first->line != 0 || first->is_instruction)
            return true;
    return false;
}

/* False when memory runs out. */
static bool find_hot_functions(const struct view_request *request, const line_cost_list *line_costs,
                               hot_function_list *functions)
{
    const struct pattern *pattern = &request->options->function;
    struct cost *costs = sum_functions(request->profile, request->metric);
    bool ok = costs != NULL;
    for (size_t first = 0, end = 0; ok && first < line_costs->count; first = end) {
        function_id id = line_costs->items[first].function;
        while (end < line_costs->count && line_costs->items[end].function == id)
            end++;
        struct hot_function hot = {function_at(request->profile, id), costs[id],
                                   &line_costs->items[first], &line_costs->items[end]};
        if (pattern->source ? pattern_matches(pattern, hot.function->name)
                            : has_detail(hot.first, hot.end))
            ok = ARRAY_PUSH(functions, hot);
    }
    free(costs);
    ARRAY_SORT(functions, compare_functions);
    return ok;
}

static void narrow_functions(const struct view_request *request, hot_function_list *functions,
                             struct table *table)
{
    const char *pattern = request->options->function.source;
    if (pattern && functions->count == 0) {
        profile_note(request->profile,
                     (struct note){.kind = NOTE_CAVEAT, .code = "pattern-matches-nothing"},
                     "--function '%s' matches no function.", pattern);
    } else if (!pattern && functions->count > HOTTEST_FUNCTIONS) {
        functions->count = HOTTEST_FUNCTIONS;
        table_footnote(table, "These are the hottest functions that can be listed; --function "
                              "chooses others.");
    }
}

static bool list_functions(const struct view_request *request, const hot_function_list *functions,
                           struct table *table)
{
    struct listing listing = {.profile = request->profile,
                              .table = table,
                              .sources.directories = &request->options->source_directories,
                              .disassembler = disassembler_new()};
    for (size_t i = 0; listing.disassembler && i < functions->count; i++)
        list_function(&listing, &functions->items[i]);
    bool ok = listing.disassembler && !listing.sources.is_out_of_memory && !listing.scratch.failed;
    disassembler_free(listing.disassembler);
    sources_free(&listing.sources);
    interner_free(&listing.remarked);
    text_free(&listing.scratch);
    return ok;
}

static bool check_directories(const string_list *directories, struct error *error)
{
    for (size_t i = 0; i < directories->count; i++)
        if (!path_is_directory(directories->items[i]))
            return error_set(error, ERROR_INPUT, "%s: there is no such directory of sources",
                             directories->items[i]);
    return true;
}

static bool check_detail(const struct profile *profile, const line_cost_list *line_costs,
                         struct error *error)
{
    return line_costs->count == 0 ||
           has_detail(line_costs->items, line_costs->items + line_costs->count) ||
           error_set(error, ERROR_USAGE, "no frame has a source line to annotate. %s",
                     advice_on_lines(profile));
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    table->is_sequence = true;
    table_add_function_columns(table);
    for (size_t i = 0; i < table->column_count; i++)
        table->columns[i].audience = FOR_PROGRAMS;
    table_add_columns(table, columns, COUNT_OF(columns));
    line_cost_list line_costs = {0};
    hot_function_list functions = {0};
    bool ok = check_directories(&request->options->source_directories, error) &&
              line_costs_gather(request->profile, request->metric, &line_costs) &&
              check_detail(request->profile, &line_costs, error) &&
              find_hot_functions(request, &line_costs, &functions);
    if (ok)
        narrow_functions(request, &functions, table);
    ok = ok && list_functions(request, &functions, table);
    ARRAY_FREE(&line_costs);
    ARRAY_FREE(&functions);
    return ok || error_no_memory(error); /* unless there is an earlier error */
}

const struct view annotate_view = {.name = "annotate",
                                   .summary = "Source and instructions, with the cost of each line",
                                   .needs = NEED_LINES | NEED_INSTRUCTIONS,
                                   .is_listing = true,
                                   .build = build};
