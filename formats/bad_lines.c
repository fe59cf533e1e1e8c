/* Reports unreadable lines as one loss. Only the first few line numbers are kept, so that the note
 * stays short however damaged the file is. */
#include "formats/bad_lines.h"

#include <inttypes.h>

#include "base/text.h"

void bad_lines_add(struct bad_lines *bad, uint64_t number)
{
    if (bad->count < COUNT_OF(bad->first_numbers))
        bad->first_numbers[bad->count] = number;
    bad->count++;
}

void bad_lines_note(const struct bad_lines *bad, struct profile *profile, const char *code,
                    const char *what)
{
    if (bad->count == 0)
        return;
    size_t listed = (size_t)MIN_OF(bad->count, COUNT_OF(bad->first_numbers));
    struct text numbers = {0};
    for (size_t i = 0; i < listed; i++)
        text_printf(&numbers, "%s%" PRIu64, i > 0 ? ", " : "", bad->first_numbers[i]);
    profile_check(profile, !numbers.failed);
    profile_note(profile,
                 (struct note){.kind = NOTE_LOSS,
                               .code = code,
                               .count = bad->count,
                               .advice = "Copy the file again, with nothing else written into it."},
                 "%s are left out: %s, at line%s %s%s.", what, format_count(bad->count).text,
                 listed > 1 ? "s" : "", text_string(&numbers),
                 bad->count > listed ? " and later" : "");
    text_free(&numbers);
}
