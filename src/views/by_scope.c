/* The views that sum functions by what they belong to: classes, packages and modules. */
#include "views/cost_columns.h"

struct ownership {
    const char *key;
    enum column_type type;
    struct span (*owner_of)(const struct profile *profile, const struct function *function);
};

/* The class or namespace of a C++ or Rust name, without a return type in front. Else empty. */
static struct span enclosing_scope(struct span name)
{
    size_t start = 0;
    size_t end = 0;
    size_t depth = 0;
    for (size_t i = 0; i < name.size; i++) {
        struct span rest = span_after(name, i);
        char c = name.data[i];
        bool begins_parameters = c == '(' && !span_starts_with(rest, "(anonymous ");
        if (depth == 0 &&
            (begins_parameters || (i <= end + 2 && span_starts_with(rest, "operator"))))
            break;
        if (depth == 0 && c == ' ')
            start = end = i + 1;
        else if (depth == 0 && span_starts_with(rest, "::"))
            end = i;
        depth += c == '<' || c == '(' || c == '{';
        depth -= depth > 0 && (c == '>' || c == ')' || c == '}');
    }
    return span_after(span_first(name, end), start);
}

static bool is_java_method(const struct function *function)
{
    return function->kind == FUNCTION_JAVA && !function->is_unnamed && strchr(function->name, '.');
}

static struct span native_scope(const struct function *function)
{
    bool is_symbol = function->kind == FUNCTION_NATIVE && !function->is_unnamed;
    return enclosing_scope(span_of(is_symbol ? function->name : ""));
}

static struct span class_of(const struct profile *profile, const struct function *function)
{
    struct span scope = native_scope(function);
    return scope.size > 0 ? scope : function_class(profile, function);
}

static struct span package_of(const struct profile *profile, const struct function *function)
{
    struct span class = function_class(profile, function);
    if (is_java_method(function)) {
        size_t dot = span_find_last(class, '.');
        return dot == SPAN_ABSENT ? span_of("(default package)") : span_first(class, dot);
    }
    struct span scope = enclosing_scope(native_scope(function));
    return scope.size > 0 ? scope : class;
}

static struct span module_of(const struct profile *profile, const struct function *function)
{
    return span_of(module_at(profile, function->module)->path);
}

/* By frame: the number of its owner in `owners`. The caller frees it. */
static uint32_t *group_by_owner(const struct profile *profile, const struct ownership *ownership,
                                struct interner *owners)
{
    uint32_t *by_function = calloc(profile->names.functions.count, sizeof *by_function);
    uint32_t *by_frame = calloc(profile->names.frames.count, sizeof *by_frame);
    bool ok = by_function && by_frame;
    for (frame_id frame = 1; ok && frame < profile->names.frames.count; frame++) {
        function_id id = frame_at(profile, frame)->function;
        if (id != 0 && by_function[id] == 0) {
            by_function[id] =
                interner_add(owners, ownership->owner_of(profile, function_at(profile, id)));
            ok = by_function[id] != 0;
        }
        by_frame[frame] = by_function[id];
    }
    free(by_function);
    if (!ok)
        free(by_frame);
    return ok ? by_frame : NULL;
}

static bool build(const struct view_request *request, const struct ownership *ownership,
                  struct table *table, struct error *error)
{
    const struct profile *profile = request->profile;
    const struct column columns[] = {
        {.key = ownership->key, .type = ownership->type, .audience = FOR_PROGRAMS},
        {.key = "label", .type = ownership->type, .audience = FOR_PEOPLE, .title = ownership->key},
    };
    uint32_t *groups = group_by_owner(profile, ownership, &table->strings);
    size_t owner_count = table->strings.entries.count;
    struct cost *costs =
        groups ? sum_frames(profile, request->metric, groups, owner_count + 1) : NULL;
    bool ok = costs || error_no_memory(error);
    table_add_columns(table, columns, COUNT_OF(columns));
    add_cost_columns(table);
    for (uint32_t owner = 1; ok && owner <= owner_count; owner++) {
        const char *name = interner_get(&table->strings, owner).data;
        struct cell row[TABLE_MAX_COLUMNS] = {text_cell(name), text_cell(*name ? name : "(none)")};
        cost_cells(row + COUNT_OF(columns), profile, &costs[owner]);
        if (!cost_is_empty(&costs[owner]))
            table_add_row(table, row);
    }
    free(costs);
    free(groups);
    sort_by_cost(table);
    return ok;
}

static bool build_classes(const struct view_request *request, struct table *table,
                          struct error *error)
{
    return build(request, &(struct ownership){"class", COLUMN_FUNCTION, class_of}, table, error);
}

static bool build_packages(const struct view_request *request, struct table *table,
                           struct error *error)
{
    return build(request, &(struct ownership){"package", COLUMN_FUNCTION, package_of}, table,
                 error);
}

static bool build_modules(const struct view_request *request, struct table *table,
                          struct error *error)
{
    return build(request, &(struct ownership){"module", COLUMN_TEXT, module_of}, table, error);
}

const struct view classes_view = {
    .name = "classes", .summary = "Java and C++ classes", .build = build_classes};
const struct view packages_view = {
    .name = "packages", .summary = "Java packages and C++ namespaces", .build = build_packages};
const struct view modules_view = {
    .name = "modules", .summary = "Programs, libraries and the kernel", .build = build_modules};
