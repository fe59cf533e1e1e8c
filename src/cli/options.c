/* Turns tables of options into the arguments of getopt_long, and into the text of --help. Operands
 * are taken in order, because an option such as --base claims those that follow it. */
#include "cli/options.h"

#include <getopt.h>
#include <stdio.h>

#include "base/text.h"

enum { MAX_OPTIONS = 96, FIRST_LONG_CODE = 256, HELP_COLUMN = 28, OPERAND_CODE = 1 };

/* All groups in the form that getopt_long takes. */
struct parser {
    const struct option_spec *specs[MAX_OPTIONS];
    void *values[MAX_OPTIONS]; /* the struct that each sets a field of */
    size_t count;
    struct option longs[MAX_OPTIONS + 1];
    size_t long_count;
    char letters[MAX_OPTIONS * 2 + 3];
    string_list *operands;
    struct standard_options {
        bool help, version;
    } standard;
};

static const struct option_spec standard_specs[] = {
    {"help", 'h', OPTION_FLAG, offsetof(struct standard_options, help), NULL, "show this help"},
    {"version", 0, OPTION_FLAG, offsetof(struct standard_options, version), NULL,
     "show the version"},
    {0},
};

static void add_group(struct parser *parser, const struct option_group *group)
{
    for (const struct option_spec *spec = group->specs; spec->help && parser->count < MAX_OPTIONS;
         spec++) {
        bool takes_value = spec->type != OPTION_FLAG;
        char *letter = parser->letters + strlen(parser->letters);
        letter[0] = spec->letter;
        letter[1] = spec->letter && takes_value ? ':' : '\0';
        if (spec->name)
            parser->longs[parser->long_count++] =
                (struct option){spec->name, takes_value ? required_argument : no_argument, NULL,
                                FIRST_LONG_CODE + (int)parser->count};
        parser->specs[parser->count] = spec;
        parser->values[parser->count++] = group->values;
    }
}

static void print_specs(const struct option_spec *spec)
{
    for (; spec->help; spec++) {
        int width = printf("  ");
        if (spec->letter)
            width += printf("-%c%s", spec->letter, spec->name ? ", " : "");
        if (spec->name)
            width += printf("--%s", spec->name);
        if (spec->value)
            width += printf(" %s", spec->value);
        bool fits = width + 2 <= HELP_COLUMN;
        printf("%s%*s%s\n", fits ? "" : "\n", HELP_COLUMN - (fits ? width : 0), "", spec->help);
    }
}

static void print_help(const struct command_line *line)
{
    printf("Usage: %s %s\n\n%s\n", line->program, line->usage, line->about);
    for (size_t i = 0; i < line->group_count; i++) {
        printf("\n%s:\n", line->groups[i].title);
        print_specs(line->groups[i].specs);
    }
    putchar('\n');
    print_specs(standard_specs);
    if (line->print_epilogue)
        line->print_epilogue();
}

static bool append(string_list *list, const char *value, struct error *error)
{
    return ARRAY_PUSH(list, value) || error_no_memory(error);
}

/* `word` is the argument in which getopt_long found the option that it calls `code`. */
static bool take_option(struct parser *parser, int code, const char *word, struct error *error)
{
    struct span typed = span_of(word);
    typed = span_take_field(&typed, '=');
    if (code == ':')
        return error_set(error, ERROR_USAGE, "%s needs a value", word);
    for (size_t i = 0; i < parser->count; i++) {
        const struct option_spec *spec = parser->specs[i];
        bool is_spelled_out =
            code == FIRST_LONG_CODE + (int)i && span_is(span_after(typed, 2), spec->name);
        if (code != spec->letter && !is_spelled_out)
            continue;
        if (spec->type == OPTION_INPUTS)
            parser->operands = (string_list *)((char *)parser->values[i] + spec->offset);
        if (option_set(spec, parser->values[i], optarg, error))
            return true;
        char name[64] = {'-', spec->letter};
        if (is_spelled_out)
            snprintf(name, sizeof name, "--%s", spec->name);
        error_add_context(error, name);
        return false;
    }
    return error_set(error, ERROR_USAGE, "there is no option %s", word);
}

bool options_parse(struct command_line *line, int argc, char **argv, struct error *error)
{
    /* "-" keeps operands in place among the options, and ":" silences getopt's own messages. */
    struct parser parser = {.letters = "-:", .operands = &line->operands};
    for (size_t i = 0; i < line->group_count; i++)
        add_group(&parser, &line->groups[i]);
    add_group(&parser, &(struct option_group){NULL, standard_specs, &parser.standard});
    bool ok = true;
    for (int at = optind, code;
         ok && (code = getopt_long(argc, argv, parser.letters, parser.longs, NULL)) != -1;
         at = optind)
        ok = code == OPERAND_CODE ? append(parser.operands, optarg, error)
                                  : take_option(&parser, code, argv[at], error);
    for (int i = optind; ok && i < argc; i++)
        ok = append(parser.operands, argv[i], error);
    line->is_answered = ok && (parser.standard.help || parser.standard.version);
    if (line->is_answered && parser.standard.help)
        print_help(line);
    else if (line->is_answered)
        puts(PACKAGE_STRING);
    return ok;
}
