#include <inttypes.h>

#include "analysis/sources.h"
#include "analysis/spots.h"
#include "analysis/views/view.h"
#include "arch/disassembler.h"
#include "base/path.h"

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

/* A function, and its run of the sorted spots. */
struct subject {
    const struct function *function;
    struct tally tally;
    const struct spot *first, *end;
};

typedef ARRAY(struct subject) subject_list;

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
    table_remark(listing->table, sentence);
}

static void add_row(struct listing *listing, const char *kind, struct cell *row)
{
    function_cells(row, listing->profile, listing->function);
    row[AT_KIND] = text_cell(kind);
    row[AT_FILE] = text_cell(listing->recorded_file);
    table_add_row(listing->table, row);
}

static void add_heading(struct listing *listing, const struct subject *subject)
{
    struct table *table = listing->table;
    const char *place = listing->source ? listing->source->path : listing->recorded_file;
    place = *place ? place : module_at(listing->profile, subject->function->module)->path;
    struct cell row[TABLE_MAX_COLUMNS] = {0};
    row[AT_TEXT] = text_cell(listing->source ? table_printf(table, "%s", place) : NULL);
    row[AT_CODE] =
        text_cell(table_printf(table, "== %s%s%s%s", subject->function->name,
                               subject->function->signature, *place ? " in " : "", place));
    add_row(listing, "heading", row);
}

/* `tally` is NULL for a line with no cost. */
static void add_line(struct listing *listing, uint64_t line, const struct tally *tally)
{
    const struct source_file *source = listing->source;
    struct cell row[TABLE_MAX_COLUMNS] = {0};
    row[AT_SELF] = optional_cell(tally ? tally->self : 0, tally != NULL);
    row[AT_TOTAL] = optional_cell(tally ? tally->total : 0, tally != NULL);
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

static void add_instruction(struct listing *listing, const struct spot *spot)
{
    const struct instruction *instruction = &spot->instruction;
    struct span code = {(const char *)instruction->bytes, instruction->size};
    text_clear(&listing->scratch);
    disassemble(listing->disassembler, code, instruction->address, instruction->set,
                &listing->scratch);
    if (disassembler_absence())
        remark_once(listing, disassembler_absence());
    const char *text = table_printf(listing->table, "%s", text_string(&listing->scratch));
    struct cell row[TABLE_MAX_COLUMNS] = {0};
    row[AT_RUNS] = number_cell(instruction->runs);
    row[AT_CYCLES] = number_cell(instruction->cycles);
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

static void begin_file(struct listing *listing, const struct subject *subject,
                       const struct spot *spot)
{
    const struct function *function = subject->function;
    listing->recorded_file = spot->file;
    listing->source = NULL;
    if (spot->line != 0)
        find_source(listing, function);
    bool starts_here = function->line != 0 && function->line <= spot->line &&
                       strcmp(function->file, spot->file) == 0;
    listing->next_line =
        starts_here ? function->line : MAX_OF(spot->line, CONTEXT_LINES + 1) - CONTEXT_LINES;
    add_heading(listing, subject);
}

/* Lists the spots from `spot` on that are in its file, and returns the one after them. */
static const struct spot *list_file(struct listing *listing, const struct subject *subject,
                                    const struct spot *spot)
{
    for (; spot < subject->end && strcmp(spot->file, listing->recorded_file) == 0; spot++) {
        if (spot->line == 0)
            continue;
        bool is_new_line = spot->line >= listing->next_line;
        advance_to(listing, spot->line);
        if (is_new_line)
            add_line(listing, spot->line, spot->is_instruction ? NULL : &spot->tally);
        if (spot->is_instruction)
            add_instruction(listing, spot);
    }
    add_context(listing, end_of_paragraph(listing));
    return spot;
}

static void list_function(struct listing *listing, const struct subject *subject)
{
    listing->function = subject->first->function;
    const struct spot *with_line = subject->first;
    while (with_line < subject->end && with_line->line == 0)
        with_line++;
    if (with_line == subject->end)
        begin_file(listing, subject, subject->first);
    for (const struct spot *spot = with_line; spot < subject->end;) {
        begin_file(listing, subject, spot);
        spot = list_file(listing, subject, spot);
    }
    listing->recorded_file = "";
    for (const struct spot *spot = subject->first; spot < with_line; spot++) {
        if (spot->is_instruction)
            add_instruction(listing, spot);
        else
            add_line(listing, 0, &spot->tally);
    }
}

static int compare_subjects(const void *a, const void *b)
{
    const struct subject *first = a;
    const struct subject *second = b;
    int order = COMPARE(second->tally.self, first->tally.self);
    order = order ? order : COMPARE(second->tally.total, first->tally.total);
    order = order ? order : strcmp(first->function->name, second->function->name);
    return order ? order : COMPARE(first->first, second->first);
}

static bool has_detail(const struct spot *first, const struct spot *end)
{
    for (; first < end; first++)
        if (first->line != 0 || first->is_instruction)
            return true;
    return false;
}

/* False when memory runs out. */
static bool choose_subjects(const struct view_request *request, const spot_list *spots,
                            subject_list *subjects)
{
    const struct pattern *pattern = &request->options->function;
    struct tally *tallies = tally_functions(request->profile, request->metric);
    bool ok = tallies != NULL;
    for (size_t first = 0, end = 0; ok && first < spots->count; first = end) {
        function_id id = spots->items[first].function;
        while (end < spots->count && spots->items[end].function == id)
            end++;
        struct subject subject = {function_at(request->profile, id), tallies[id],
                                  &spots->items[first], &spots->items[end]};
        if (pattern->source ? pattern_matches(pattern, subject.function->name)
                            : has_detail(subject.first, subject.end))
            ok = ARRAY_PUSH(subjects, subject);
    }
    free(tallies);
    ARRAY_SORT(subjects, compare_subjects);
    return ok;
}

static void narrow_subjects(const struct view_request *request, subject_list *subjects,
                            struct table *table)
{
    const char *pattern = request->options->function.source;
    if (pattern && subjects->count == 0) {
        profile_note(request->profile,
                     (struct note){.kind = NOTE_CAVEAT, .code = "pattern-matches-nothing"},
                     "--function '%s' matches no function.", pattern);
    } else if (!pattern && subjects->count > HOTTEST_FUNCTIONS) {
        subjects->count = HOTTEST_FUNCTIONS;
        table_remark(table, "These are the hottest functions that can be listed; --function "
                            "chooses others.");
    }
}

static bool list_subjects(const struct view_request *request, const subject_list *subjects,
                          struct table *table)
{
    struct listing listing = {.profile = request->profile,
                              .table = table,
                              .sources.directories = &request->options->source_directories,
                              .disassembler = disassembler_new()};
    for (size_t i = 0; listing.disassembler && i < subjects->count; i++)
        list_function(&listing, &subjects->items[i]);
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

static bool check_detail(const spot_list *spots, struct error *error)
{
    return spots->count == 0 || has_detail(spots->items, spots->items + spots->count) ||
           error_set(error, ERROR_USAGE,
                     "no frame has a source line to annotate; native code gets lines from "
                     "--symbols with debug information, and Java code from --dex");
}

static bool build(const struct view_request *request, struct table *table, struct error *error)
{
    table->is_sequence = true;
    table_add_function_columns(table);
    for (size_t i = 0; i < table->column_count; i++)
        table->columns[i].audience = FOR_PROGRAMS;
    table_add_columns(table, columns, COUNT_OF(columns));
    spot_list spots = {0};
    subject_list subjects = {0};
    bool ok = check_directories(&request->options->source_directories, error) &&
              spots_gather(request->profile, request->metric, &spots) &&
              check_detail(&spots, error) && choose_subjects(request, &spots, &subjects);
    if (ok)
        narrow_subjects(request, &subjects, table);
    ok = ok && list_subjects(request, &subjects, table);
    ARRAY_FREE(&spots);
    ARRAY_FREE(&subjects);
    return ok || error_no_memory(error); /* unless there is an earlier error */
}

const struct view annotate_view = {.name = "annotate",
                                   .summary = "Source and instructions, with the cost of each line",
                                   .needs = NEED_LINES | NEED_INSTRUCTIONS,
                                   .is_listing = true,
                                   .build = build};
