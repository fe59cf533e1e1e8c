/* Feeds a document to expat in chunks, and passes each start tag to the handler. Depth and the
 * length of a tag are limited, and an error names the line at which parsing stopped. */
#include "base/xml.h"

#include <ctype.h>
#include <expat.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/limits.h"
#include "base/lines.h"

enum { CHUNK_BYTES = 1 << 20, HEAD_BYTES = 256 };

struct reading {
    XML_Parser parser;
    const struct xml_handler *handler;
    unsigned depth;
    uint64_t skipped_lines, line; /* the line at which it stopped */
    struct error failure;
};

static uint64_t current_line(const struct reading *reading)
{
    return reading->skipped_lines + XML_GetCurrentLineNumber(reading->parser);
}

static void stop(struct reading *reading)
{
    reading->line = reading->line ? reading->line : current_line(reading);
    XML_StopParser(reading->parser, XML_FALSE);
}

static void refuse(struct reading *reading, const char *cause)
{
    error_record(&reading->failure, reading->handler->bad_kind, "%s", cause);
    stop(reading);
}

static void XMLCALL on_start(void *context, const char *name, const char **attributes)
{
    struct reading *reading = context;
    const struct xml_handler *handler = reading->handler;
    struct xml_element element = {name, attributes, reading->depth++, current_line(reading)};
    if (element.depth == LIMIT_XML_DEPTH)
        error_record(&reading->failure, handler->bad_kind,
                     "elements are nested more than %u deep, which is the limit", LIMIT_XML_DEPTH);
    if (reading->failure.kind != ERROR_NONE ||
        !handler->on_element(handler->context, &element, &reading->failure))
        stop(reading);
}

static void XMLCALL on_end(void *context, const char *name)
{
    (void)name;
    ((struct reading *)context)->depth--;
}

static void XMLCALL on_text(void *context, const char *text, int size)
{
    for (int i = 0; i < size; i++) {
        if (!isspace((unsigned char)text[i])) {
            refuse(context, "there is text outside any tag");
            return;
        }
    }
}

static void XMLCALL on_doctype(void *context, const char *name, const char *system_id,
                               const char *public_id, int has_declarations)
{
    (void)name;
    (void)public_id;
    if (system_id || has_declarations)
        refuse(context, "a DOCTYPE that could declare entities is not allowed");
}

/* XML allows nothing before its declaration, but editors and templates leave blank lines. */
static void skip_blank_lines(struct reading *reading, struct input *input)
{
    struct span head = input_peek(input, HEAD_BYTES);
    size_t size = head.size - lines_skip_preface(head).size;
    for (size_t i = 0; i < size; i++)
        reading->skipped_lines += head.data[i] == '\n';
    input_consume(input, size);
}

static void parse(struct reading *reading, struct input *input)
{
    skip_blank_lines(reading, input);
    struct span chunk;
    enum XML_Status status;
    XML_Index parsed_bytes = 0;
    do {
        chunk = input_take(input, CHUNK_BYTES);
        status = XML_Parse(reading->parser, chunk.data, (int)chunk.size, chunk.size == 0);
        /* expat holds a tag or a comment until it has all of it. */
        parsed_bytes = MAX_OF(parsed_bytes, XML_GetCurrentByteIndex(reading->parser));
        if (input_offset(input) - (uint64_t)parsed_bytes > 2 * (uint64_t)LIMIT_LINE_BYTES)
            error_record(&reading->failure, reading->handler->bad_kind,
                         "a tag is longer than %u MiB, which is the limit", LIMIT_LINE_BYTES >> 20);
    } while (status == XML_STATUS_OK && chunk.size > 0 && reading->failure.kind == ERROR_NONE);
    enum XML_Error code = XML_GetErrorCode(reading->parser);
    error_forward(&reading->failure, &input->failure);
    if (code == XML_ERROR_NO_MEMORY)
        error_no_memory(&reading->failure);
    if (*input->damage)
        refuse(reading, input->damage);
    if (status != XML_STATUS_OK)
        refuse(reading, XML_ErrorString(code));
}

bool xml_read(struct input *input, const struct xml_handler *handler, struct error *error)
{
    /* What the declaration says of the encoding does not hold once the text has been converted. */
    const char *encoding = input->was_utf16 ? "UTF-8" : NULL;
    struct reading reading = {.parser = XML_ParserCreate(encoding), .handler = handler};
    if (!reading.parser)
        return error_no_memory(error);
    XML_SetUserData(reading.parser, &reading);
    XML_SetElementHandler(reading.parser, on_start, on_end);
    XML_SetCharacterDataHandler(reading.parser, handler->refuses_text ? on_text : NULL);
    XML_SetStartDoctypeDeclHandler(reading.parser, on_doctype);
    parse(&reading, input);
    XML_ParserFree(reading.parser);
    if (reading.failure.kind == ERROR_NONE)
        return true;
    char place[sizeof error->message / 2];
    snprintf(place, sizeof place, "%s: line %" PRIu64, input->name, MAX_OF(reading.line, 1));
    error_add_context(&reading.failure, place);
    return error_forward(error, &reading.failure);
}

const char *xml_attribute(const struct xml_element *element, const char *name)
{
    for (const char **attribute = element->attributes; *attribute; attribute += 2)
        if (strcmp(attribute[0], name) == 0)
            return attribute[1];
    return "";
}
