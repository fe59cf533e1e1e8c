/* Recognizes unsupported files by a table of signatures, so that the error can say what the file is
 * and what to do instead. */
#include "formats/unsupported.h"

#include "base/attributes.h"
#include "base/lines.h"

#define ELF_MAGIC "\177ELF"

/* A file is known by how it starts, by something within its head, or by both. */
static const struct known_format {
    const char *start, *within, *explanation;
} known_formats[] = {
    {"\027\010Dtracing", "",
     "this is trace-cmd's binary file; give the output of trace-cmd report"},
    {"{", "speedscope.app", "this is a speedscope file, which is written but not read"},
    {"7z\xBC\xAF", "", "this is a 7-Zip archive; unpack it first, with 7z x"},
    {"Rar!\x1A", "", "this is a RAR archive; unpack it first, with unrar x"},
    {"\x04\x22\x4D\x18", "", "this is compressed with LZ4; unpack it first, with lz4 -d"},
    {"qemu_trace_file", "", "this is one file of a qtrace; give the directory that holds it"},
    {ELF_MAGIC, "", "this is an ELF program, not a recording; give its directory as --symbols"},
    {"dex\n0", "", "this is a dex file, not a recording; give it as --dex"},
};

static bool is_raw_qtrace_header(struct span head)
{
    static const char start[20] = {[16] = 2};
    return span_same(span_first(head, sizeof start), (struct span){start, sizeof start});
}

static const struct known_format *find_known(struct span head)
{
    head = is_raw_qtrace_header(head) ? span_of("qemu_trace_file") : lines_skip_preface(head);
    for (size_t i = 0; i < COUNT_OF(known_formats); i++)
        if (span_starts_with(head, known_formats[i].start) &&
            span_find(head, known_formats[i].within) != SPAN_ABSENT)
            return &known_formats[i];
    return NULL;
}

const char *unsupported_format(struct span head)
{
    const struct known_format *known = find_known(head);
    return lines_fault(head) || !known ? lines_fault(head) : known->explanation;
}

bool is_everyday_file(struct span head)
{
    return span_starts_with(head, ELF_MAGIC) || span_starts_with(head, "dex\n0") ||
           span_starts_with(head, "\x89PNG") || is_text(head);
}

bool is_text(struct span head)
{
    for (size_t i = 0; i < head.size; i++)
        if ((unsigned char)head.data[i] < '\t')
            return false;
    return true;
}
