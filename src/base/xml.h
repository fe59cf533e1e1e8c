/* The elements of an XML document, one by one. Entities are never declared or expanded. */
#ifndef BASE_XML_H
#define BASE_XML_H

#include "base/input.h"

struct xml_element {
    const char *name;
    const char **attributes; /* names and values in turn, up to a NULL */
    unsigned depth;          /* 0 for the root */
    uint64_t line;
};

struct xml_handler {
    /* Returns false, with `error` set, to stop. */
    bool (*on_element)(void *context, const struct xml_element *element, struct error *error);
    void *context;
    bool refuses_text;        /* other than white space */
    enum error_kind bad_kind; /* of the error for a malformed document */
};

/* The message of any error starts with the input's name and the line. */
bool xml_read(struct input *input, const struct xml_handler *handler, struct error *error);

/* The attribute's value, or "" if the element has none of that name. */
const char *xml_attribute(const struct xml_element *element, const char *name);

#endif
