/* Prints errors, notes and the progress line on standard error, and turns an error into an exit
 * status. Messages and file names are escaped, since they may hold control characters. */
#include "cli/terminal.h"

#include <errno.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/path.h"
#include "render/notes.h"

#define ERASE_LINE "\r\033[K"
#define PROGRESS_DELAY_SECONDS 0.3
#define PROGRESS_PERIOD_SECONDS 0.1

enum { USUAL_WIDTH = 80 };

void terminal_begin(void)
{
    /* A closed pipe ends the program quietly, even if the parent ignores the signal. A limit on
     * the size of files is reported like a full disk. */
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
}

int terminal_end(const char *program, int status, struct error *error)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        error_record(error, ERROR_OUTPUT, "cannot write standard output: %s", strerror(errno));
    if (error->kind == ERROR_NONE)
        return status;
    struct text message = {0};
    escape_printable(&message, error->message);
    fprintf(stderr, "%s: %s\n", program, message.failed ? "out of memory" : text_string(&message));
    text_free(&message);
    if (error->kind != ERROR_USAGE)
        return EXIT_UNABLE;
    fprintf(stderr, "See '%s --help'.\n", program);
    return EXIT_USAGE;
}

size_t terminal_width(FILE *stream)
{
    struct winsize size;
    if (!isatty(fileno(stream)))
        return 0;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_WIDTH;
}

void terminal_print_notes(const struct profile *profile)
{
    fflush(stdout);
    if (profile->notes.count > 0 && isatty(STDOUT_FILENO) && isatty(STDERR_FILENO))
        fputc('\n', stderr);
    render_notes(profile, terminal_width(stderr), stderr);
}

static double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void show_progress(void *context, const char *name, uint64_t done, uint64_t total)
{
    struct progress_line *line = context;
    double now = now_seconds();
    if (now < line->next_update_seconds)
        return;
    struct text printable = {0};
    escape_printable(&printable, path_base_name(name));
    fprintf(stderr, ERASE_LINE "Reading %.50s: %.0f%%", text_string(&printable),
            100 * (double)MIN_OF(done, total) / (double)total);
    text_free(&printable);
    *line = (struct progress_line){now + PROGRESS_PERIOD_SECONDS, true};
}

struct progress progress_line_begin(struct progress_line *line)
{
    *line = (struct progress_line){now_seconds() + PROGRESS_DELAY_SECONDS, false};
    return (struct progress){isatty(STDERR_FILENO) ? show_progress : NULL, line};
}

void progress_line_erase(struct progress_line *line)
{
    if (line->is_shown)
        fputs(ERASE_LINE, stderr);
    line->is_shown = false;
}
