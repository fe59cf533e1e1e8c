/* Groups the findings of a check into cases, and lays them out as a table, the worst first.
 * Findings that did not pass are explained in footnotes. */
#include "compare/findings.h"

/* A comment on a pull request has room for only so much. */
enum { MOST_FOOTNOTES = 20 };

static const char *const status_names[] = {[STATUS_SKIPPED] = "skipped",
                                           [STATUS_PASSED] = "passed",
                                           [STATUS_INCONCLUSIVE] = "inconclusive",
                                           [STATUS_LACKS_DATA] = "inconclusive",
                                           [STATUS_FAILED] = "failed"};

void findings_free(struct findings *findings)
{
    ARRAY_FREE(&findings->list);
    table_free(&findings->table);
}

bool findings_next_case(const struct findings *findings, struct finding_case *next)
{
    if (findings->list.count == 0)
        return false;
    const struct finding *last = &ARRAY_LAST(&findings->list);
    const struct finding *first = next->end ? next->end : findings->list.items;
    *next = (struct finding_case){first, first, STATUS_SKIPPED};
    for (; next->end <= last && next->end->budget == first->budget &&
           next->end->benchmark == first->benchmark;
         next->end++)
        next->status = MAX_OF(next->status, next->end->status);
    return next->end > first;
}

size_t findings_count_cases(const struct findings *findings, enum status status)
{
    size_t count = 0;
    for (struct finding_case next = {0}; findings_next_case(findings, &next);)
        count += next.status == status;
    return count;
}

size_t findings_count_failures(const struct findings *findings)
{
    return findings_count_cases(findings, STATUS_FAILED) +
           findings_count_cases(findings, STATUS_LACKS_DATA);
}

void finding_explain(const struct finding *finding, struct text *out)
{
    text_add(out, finding->message);
    if (finding->path && *finding->path)
        text_printf(out, " The call path that %s most: %s", finding->path_grew ? "grew" : "costs",
                    finding->path);
}

static void add_row(struct table *table, const struct finding *finding)
{
    bool fails = finding->status >= STATUS_LACKS_DATA;
    const char *loud = finding->status == STATUS_FAILED ? "FAILED" : "INCONCLUSIVE";
    const struct cell row[] = {
        text_cell(status_names[finding->status]),
        text_cell(fails ? loud : status_names[finding->status]),
        text_cell(finding->budget->name),
        number_cell(finding->budget->line),
        text_cell(finding->benchmark),
        text_cell(finding->rule),
        text_cell(finding->limit),
        text_cell(finding->measured),
        text_cell(finding->metric.name),
        text_cell(finding->metric.unit),
        finding->value,
        finding->base,
        text_cell(finding->function),
        text_cell(finding->path),
        text_cell(finding->message),
        text_cell(finding->budget->measure ? finding->budget->measure->name : NULL),
        number_cell(fails),
    };
    table_add_row(table, row);
}

static void add_remark(struct table *table, const struct finding *finding)
{
    if (table->footnotes.count == MOST_FOOTNOTES)
        table_footnote(table, "JSON and JUnit output explain the rest.");
    if (table->footnotes.count > MOST_FOOTNOTES)
        return;
    struct text remark = {0};
    text_printf(&remark, "Budget \"%s\"", finding->budget->name);
    if (*finding->benchmark)
        text_printf(&remark, ", in %s", finding->benchmark);
    text_add(&remark, ": ");
    finding_explain(finding, &remark);
    table_footnote(table, table_printf(table, "%s", text_string(&remark)));
    if (remark.failed)
        error_no_memory(&table->failure);
    text_free(&remark);
}

static const char *describe_title(struct findings *findings)
{
    size_t count = 0;
    for (enum status status = STATUS_SKIPPED; status <= STATUS_FAILED; status++)
        count += findings_count_cases(findings, status);
    size_t failed = findings_count_cases(findings, STATUS_FAILED);
    size_t lacking = findings_count_cases(findings, STATUS_LACKS_DATA);
    struct table *table = &findings->table;
    return table_printf(
        table, "%zu of %s broken%s. Median run", failed, format_amount(count, "budgets").text,
        lacking ? table_printf(table, ", and %zu inconclusive because data was lost", lacking)
                : "");
}

void findings_tabulate(struct findings *findings)
{
    static const struct column columns[] = {
        {.key = "status", .audience = FOR_PROGRAMS},
        {.key = "result", .audience = FOR_PEOPLE},
        {.key = "budget"},
        {.key = "line", .type = COLUMN_ID, .audience = FOR_PROGRAMS},
        {.key = "benchmark"},
        {.key = "rule"},
        {.key = "limit"},
        {.key = "measured", .audience = FOR_PEOPLE},
        {.key = "metric", .audience = FOR_PROGRAMS},
        {.key = "unit", .audience = FOR_PROGRAMS},
        {.key = "value", .type = COLUMN_SIGNED, .audience = FOR_PROGRAMS},
        {.key = "base", .type = COLUMN_SIGNED, .audience = FOR_PROGRAMS},
        {.key = "function", .type = COLUMN_FUNCTION},
        {.key = "path", .audience = FOR_PROGRAMS},
        {.key = "message", .audience = FOR_PROGRAMS},
        {.key = "measure", .audience = FOR_PROGRAMS},
        {.key = "fails", .type = COLUMN_FLAG, .audience = FOR_PROGRAMS},
    };
    struct table *table = &findings->table;
    table->title = describe_title(findings);
    table_add_columns(table, columns, COUNT_OF(columns));
    for (int status = STATUS_FAILED; status >= STATUS_SKIPPED; status--) {
        for (size_t i = 0; i < findings->list.count; i++) {
            const struct finding *finding = &findings->list.items[i];
            if ((int)finding->status != status)
                continue;
            add_row(table, finding);
            if (status != STATUS_PASSED)
                add_remark(table, finding);
        }
    }
}
