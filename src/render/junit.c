/* Writes a check's findings as one JUnit test suite, with a test case for each budget and
 * benchmark. The profile's notes go into <system-err>. */
#include "render/junit.h"

#include <inttypes.h>

#include "base/escape.h"
#include "render/notes.h"

struct document {
    struct text xml, plain;
};

/* Moves what is in `plain` to the XML, as a line of text. */
static void add_line(struct document *document)
{
    escape_xml(&document->xml, text_string(&document->plain));
    text_add_char(&document->xml, '\n');
    text_clear(&document->plain);
}

static void add_attribute(struct document *document, const char *name, const char *value)
{
    text_printf(&document->xml, " %s=\"", name);
    escape_xml(&document->xml, value);
    text_add_char(&document->xml, '"');
}

/* CI servers take cases with one name for one test, so the line number tells such cases apart. */
static void add_name(struct document *document, const struct findings *findings,
                     const struct budget *budget)
{
    bool has_namesake = false;
    for (size_t i = 0; i < findings->list.count; i++) {
        const struct budget *other = findings->list.items[i].budget;
        has_namesake |= other->line < budget->line && strcmp(other->name, budget->name) == 0;
    }
    text_add(&document->plain, budget->name);
    if (has_namesake)
        text_printf(&document->plain, " (line %" PRIu64 ")", budget->line);
    add_attribute(document, "name", text_string(&document->plain));
    text_clear(&document->plain);
}

static void add_case(struct document *document, const struct junit_report *report,
                     const struct finding_case *test)
{
    static const char *const elements[] = {[STATUS_SKIPPED] = "skipped",
                                           [STATUS_PASSED] = "system-out",
                                           [STATUS_INCONCLUSIVE] = "system-out",
                                           [STATUS_LACKS_DATA] = "failure",
                                           [STATUS_FAILED] = "failure"};
    const struct finding *worst = test->first;
    while (worst->status != test->status)
        worst++;
    text_add(&document->xml, "    <testcase");
    add_name(document, report->findings, worst->budget);
    add_attribute(document, "classname", *worst->benchmark ? worst->benchmark : "budgets");
    add_attribute(document, "file", report->budgets_path);
    text_printf(&document->xml, " line=\"%" PRIu64 "\" time=\"0\">\n      <%s", worst->budget->line,
                elements[test->status]);
    if (test->status >= STATUS_LACKS_DATA)
        add_attribute(document, "type",
                      test->status == STATUS_FAILED ? worst->rule : "inconclusive");
    if (test->status >= STATUS_LACKS_DATA || test->status == STATUS_SKIPPED)
        add_attribute(document, "message", worst->message);
    text_add_char(&document->xml, '>');
    for (const struct finding *finding = test->first; finding < test->end; finding++) {
        finding_explain(finding, &document->plain);
        add_line(document);
    }
    text_printf(&document->xml, "</%s>\n    </testcase>\n", elements[test->status]);
}

static void add_notes(struct document *document, const struct profile *profile, bool only_losses)
{
    for (size_t i = 0; i < profile->notes.count; i++) {
        const struct note *note = &profile->notes.items[i];
        if ((only_losses && note->kind != NOTE_LOSS) || note_is_repeat(profile, note))
            continue;
        text_printf(&document->plain, "%s [%s]: ", note_kind_name(note->kind), note->code);
        append_note(profile, note, &document->plain);
        add_line(document);
    }
}

static void add_suite(struct document *document, const struct junit_report *report)
{
    const struct findings *findings = report->findings;
    size_t count = report->fails_on_loss;
    for (struct finding_case test = {0}; findings_next_case(findings, &test);)
        count++;
    text_printf(&document->xml,
                "  <testsuite name=\"tracemill\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" "
                "skipped=\"%zu\" time=\"0\">\n",
                count, findings_count_failures(findings) + report->fails_on_loss,
                findings_count_cases(findings, STATUS_SKIPPED));
    for (struct finding_case test = {0}; findings_next_case(findings, &test);)
        add_case(document, report, &test);
    if (report->fails_on_loss) {
        text_add(&document->xml,
                 "    <testcase name=\"no data is lost\" classname=\"budgets\" time=\"0\">\n"
                 "      <failure type=\"strict\" message=\"Data was lost, which --strict does not "
                 "allow.\">");
        add_notes(document, report->profile, true);
        text_add(&document->xml, "</failure>\n    </testcase>\n");
    }
    text_add(&document->xml, "    <system-err>");
    add_notes(document, report->profile, false);
    text_add(&document->xml, "</system-err>\n  </testsuite>\n");
}

bool render_junit(const struct junit_report *report, FILE *stream, struct error *error)
{
    struct document document = {0};
    text_add(&document.xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    add_suite(&document, report);
    text_add(&document.xml, "</testsuites>\n");
    fputs(text_string(&document.xml), stream);
    bool ok = !(document.xml.failed || document.plain.failed) || error_no_memory(error);
    text_free(&document.xml);
    text_free(&document.plain);
    return ok;
}
