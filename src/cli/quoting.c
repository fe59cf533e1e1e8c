/* Quotes words for a POSIX shell. A word of harmless characters stays bare, so that it is easy to
 * read, and any other goes in single quotes. */
#include "cli/quoting.h"

void quote_word(struct text *out, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
    text_add_char(out, ' ');
    if (*word && word[strspn(word, plain)] == '\0') {
        text_add(out, word);
        return;
    }
    text_add_char(out, '\'');
    for (; *word; word++)
        text_append(out, *word == '\'' ? span_of("'\\''") : (struct span){word, 1});
    text_add_char(out, '\'');
}

void quote_command(struct text *out, const char *program, int argc, char **argv)
{
    text_add(out, program);
    for (int i = 1; i < argc; i++)
        quote_word(out, argv[i]);
}
