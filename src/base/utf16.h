/* The layer of an input that turns UTF-16, as PowerShell and Notepad save text, into UTF-8. */
#ifndef BASE_UTF16_H
#define BASE_UTF16_H

#include "base/input.h"

static inline bool is_utf16_head(struct span head)
{
    return span_starts_with(head, "\xFF\xFE") || span_starts_with(head, "\xFE\xFF");
}

/* The input starts with the byte-order mark, which is dropped. */
void utf16_push(struct input *input);

#endif
