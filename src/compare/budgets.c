/* Reads a budgets file from XML. Unknown elements and attributes are errors, as is a budget with no
 * limit, so that a typing mistake cannot make a check pass. */
#include "compare/budgets.h"

#include <math.h>

#include "base/text.h"
#include "base/xml.h"

#define MILLION 1000000
#define LARGEST_PERCENT 1e9

enum { TAKES_AMOUNT = 1, TAKES_PERCENT = 2 };

static const struct {
    const char *name;
    unsigned takes;
} limit_forms[LIMIT_KIND_COUNT] = {
    [MAX_AMOUNT] = {"max", TAKES_AMOUNT},
    [MAX_SHARE] = {"max-share", TAKES_PERCENT},
    [MAX_GROWTH] = {"max-growth", TAKES_AMOUNT | TAKES_PERCENT},
    [MIN_DELTA] = {"min-delta", TAKES_AMOUNT},
    [MAX_LOSS] = {"max-loss", TAKES_AMOUNT | TAKES_PERCENT},
    [MIN_SAMPLES] = {"min-samples", TAKES_AMOUNT},
};

const char *limit_name(enum limit_kind kind)
{
    return limit_forms[kind].name;
}

bool limit_is_exceeded(const struct limit *limit, uint64_t amount, uint64_t whole)
{
    if (!limit->is_percent)
        return amount > limit->quantity.amount;
    return (long double)amount * MILLION > (long double)whole * limit->quantity.amount;
}

double limit_fraction(const struct limit *limit)
{
    return (double)limit->quantity.amount / MILLION;
}

static const char *keep(struct budgets *budgets, struct span string, struct error *error)
{
    uint32_t number = interner_add(&budgets->strings, string);
    if (number == 0)
        error_no_memory(error);
    return number ? interner_get(&budgets->strings, number).data : NULL;
}

static bool parse_percent(struct limit *limit, enum limit_kind kind, const char *value,
                          struct error *error)
{
    char *end;
    double percent = strtod(value, &end);
    if (end == value || end != value + strspn(value, "0123456789.") ||
        !span_is(span_trim(span_of(end)), "%"))
        return error_set(error, ERROR_USAGE, "'%s' is not a percentage, such as 2.5%%", value);
    if (percent > (kind == MAX_GROWTH ? LARGEST_PERCENT : 100))
        return error_set(error, ERROR_USAGE, "'%s' is too large", value);
    *limit =
        (struct limit){{value, "", (uint64_t)round(percent * MILLION / 100)}, .is_percent = true};
    return true;
}

static bool parse_limit(struct limit *limit, enum limit_kind kind, const char *value,
                        struct error *error)
{
    unsigned takes = limit_forms[kind].takes;
    if (takes == TAKES_PERCENT || ((takes & TAKES_PERCENT) && strchr(value, '%')))
        return parse_percent(limit, kind, value, error);
    limit->is_negative = kind == MAX_AMOUNT && *value == '-';
    if (!quantity_parse(&limit->quantity, value + limit->is_negative, error))
        return false;
    limit->quantity.source = value;
    return kind < MAX_LOSS || quantity_check_unit(&limit->quantity, UNIT_SAMPLES, "it", error);
}

static bool parse_either(bool *is_second, const char *value, const char *first, const char *second,
                         struct error *error)
{
    *is_second = strcmp(value, second) == 0;
    return *is_second || strcmp(value, first) == 0 ||
           error_set(error, ERROR_USAGE, "'%s' is neither %s nor %s", value, first, second);
}

static bool set_budget_attribute(struct budget *budget, struct span name, const char *value,
                                 struct error *error)
{
    if (span_is(name, "function"))
        return pattern_add(&budget->function, value, error);
    if (span_is(name, "measure")) {
        budget->measure = measure_find(value, error);
        return budget->measure != NULL;
    }
    if (span_is(name, "allow-missing"))
        return parse_either(&budget->allows_missing, value, "false", "true", error);
    if (span_is(name, "of")) {
        bool is_total;
        budget->has_of = parse_either(&is_total, value, "self", "total", error);
        budget->of = is_total ? OF_TOTAL : OF_SELF;
        return budget->has_of;
    }
    if (span_is(name, "metric"))
        budget->metric = value;
    else if (span_is(name, "process"))
        budget->process = value;
    else if (span_is(name, "thread"))
        budget->thread = value;
    else
        return error_set(
            error, ERROR_USAGE,
            "<budget> has no such attribute; it takes name, function, measure, of, max, "
            "max-share, max-growth, min-delta, allow-missing, metric, process, thread "
            "and benchmark");
    return true;
}

static bool set_attribute(struct budgets *budgets, struct span name, struct span written,
                          struct error *error)
{
    struct budget *budget = ARRAY_LAST(&budgets->list);
    const char *value =
        keep(budgets, span_is(name, "function") ? written : span_trim(written), error);
    if (!value)
        return false;
    if (!*value)
        return error_set(error, ERROR_USAGE, "the attribute is empty");
    for (enum limit_kind kind = MAX_AMOUNT; kind < LIMIT_KIND_COUNT; kind++)
        if (span_is(name, limit_name(kind)) && (kind >= MAX_LOSS) == budget->is_quality)
            return parse_limit(&budget->limits[kind], kind, value, error);
    if (span_is(name, "benchmark"))
        return pattern_add(&budget->benchmark, value, error);
    if (span_is(name, "name")) {
        budget->name = value;
        return true;
    }
    if (budget->is_quality && span_is(name, "allow-loss"))
        return parse_either(&budget->allows_loss, value, "false", "true", error);
    if (budget->is_quality)
        return error_set(
            error, ERROR_USAGE,
            "<quality> has no such attribute; it takes name, max-loss, allow-loss, min-samples "
            "and benchmark");
    return set_budget_attribute(budget, name, value, error);
}

static bool has_limit(const struct budget *budget)
{
    for (enum limit_kind kind = MAX_AMOUNT; kind < LIMIT_KIND_COUNT; kind++)
        if (limit_is_set(&budget->limits[kind]))
            return true;
    return false;
}

static bool check_complete(const struct budget *budget, struct error *error)
{
    if (budget->allows_loss && limit_is_set(&budget->limits[MAX_LOSS]))
        return error_set(error, ERROR_USAGE,
                         "allow-loss allows any loss, so max-loss cannot go with it");
    if (budget->is_quality)
        return has_limit(budget) || budget->allows_loss ||
               error_set(error, ERROR_USAGE, "<quality> needs max-loss, allow-loss or min-samples");
    if (!budget->function.source && !budget->measure)
        return error_set(error, ERROR_USAGE,
                         "<budget> needs a function or a measure; function=\".\" matches all");
    if (budget->measure &&
        (budget->function.source || budget->has_of || limit_is_set(&budget->limits[MAX_SHARE])))
        return error_set(error, ERROR_USAGE,
                         "a measure is of the whole run, so it takes no function, of or max-share");
    if (measure_is_of_app(budget->measure) && budget->metric)
        return error_set(error, ERROR_USAGE, "%s has a unit of its own, so it takes no metric",
                         budget->measure->name);
    if (budget->limits[MAX_AMOUNT].is_negative &&
        !(budget->measure && budget->measure->kind == MEASURES_FRAME_OVERRUN))
        return error_set(error, ERROR_USAGE,
                         "max: '%s' is negative, which only the overrun of frames can be",
                         budget->limits[MAX_AMOUNT].quantity.source);
    if (limit_is_set(&budget->limits[MIN_DELTA]) && !limit_is_set(&budget->limits[MAX_GROWTH]))
        return error_set(error, ERROR_USAGE, "min-delta needs max-growth");
    return has_limit(budget) ||
           error_set(error, ERROR_USAGE, "<budget> needs max, max-share or max-growth");
}

static bool add_budget(struct budgets *budgets, const struct xml_element *element, bool is_quality,
                       struct error *error)
{
    /* A compiled pattern must stay where it is, so the list holds pointers. */
    struct budget *budget = calloc(1, sizeof *budget);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression) */
    if (!budget || !ARRAY_PUSH(&budgets->list, budget)) {
        free(budget);
        return error_no_memory(error);
    }
    budget->line = element->line;
    budget->is_quality = is_quality;
    for (const char **attribute = element->attributes; *attribute; attribute += 2) {
        if (!set_attribute(budgets, span_of(attribute[0]), span_of(attribute[1]), error)) {
            error_add_context(error, attribute[0]);
            return false;
        }
    }
    if (!budget->name && budget->measure)
        budget->name = budget->measure->name;
    if (!budget->name)
        budget->name = is_quality ? "quality" : budget->function.source;
    return check_complete(budget, error);
}

static bool check_root(const struct xml_element *root, struct error *error)
{
    if (strcmp(root->name, "budgets") != 0)
        return error_set(error, ERROR_USAGE, "the root element is <%s>, but must be <budgets>",
                         root->name);
    for (const char **attribute = root->attributes; *attribute; attribute += 2) {
        if (strcmp(attribute[0], "version") != 0)
            return error_set(error, ERROR_USAGE, "%s: <budgets> has no such attribute", *attribute);
        if (strcmp(attribute[1], "1") != 0)
            return error_set(error, ERROR_USAGE, "version '%s' needs a newer tracemill",
                             attribute[1]);
    }
    return true;
}

static bool on_element(void *budgets, const struct xml_element *element, struct error *error)
{
    if (element->depth == 0)
        return check_root(element, error);
    bool is_quality = strcmp(element->name, "quality") == 0;
    if (element->depth > 1 || (!is_quality && strcmp(element->name, "budget") != 0))
        return error_set(error, ERROR_USAGE,
                         "<%s> is unknown here: <budgets> holds <budget> and <quality>, and those "
                         "hold nothing",
                         element->name);
    return add_budget(budgets, element, is_quality, error);
}

bool budgets_read(struct budgets *budgets, struct input *input, struct error *error)
{
    const struct xml_handler handler = {on_element, budgets, true, ERROR_USAGE};
    budgets->path = input->name;
    if (!xml_read(input, &handler, error))
        return false;
    bool can_fail = false;
    for (size_t i = 0; i < budgets->list.count; i++) {
        struct budget *budget = budgets->list.items[i];
        budget->function.failure = budget->benchmark.failure = error;
        can_fail |= has_limit(budget);
    }
    return can_fail ||
           error_set(error, ERROR_USAGE, "%s holds no budget, so it could never fail", input->name);
}

/* The pattern is tried on two names that have nothing in common, and not on those of a recording,
 * which may have only the wanted ones. */
bool budget_limits_all_growth(const struct budget *budget)
{
    return limit_is_set(&budget->limits[MAX_GROWTH]) && budget->function.source &&
           pattern_matches(&budget->function, "x") && pattern_matches(&budget->function, "Y");
}

unsigned budgets_needs(const struct budgets *budgets)
{
    for (size_t i = 0; i < budgets->list.count; i++)
        if (measure_is_of_app(budgets->list.items[i]->measure) ||
            budget_limits_all_growth(budgets->list.items[i]))
            return NEED_ANDROID_SUMMARY;
    return 0;
}

void budgets_free(struct budgets *budgets)
{
    for (size_t i = 0; i < budgets->list.count; i++) {
        pattern_free(&budgets->list.items[i]->function);
        pattern_free(&budgets->list.items[i]->benchmark);
        free(budgets->list.items[i]);
    }
    ARRAY_FREE(&budgets->list);
    interner_free(&budgets->strings);
}
