/* Runs `dot` as a child process, with temporary files for its input and its messages and a pipe for
 * the picture. An SVG then gets our script added. */
#include "render/picture/graphviz.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/temporary_file.h"
#include "render/picture/graph_svg.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): POSIX has no header for it */

static bool fail_to_write(struct error *error)
{
    return error_set(error, ERROR_OUTPUT, "cannot write a temporary file in %s: %s",
                     temporary_directory(), strerror(errno));
}

static bool open_scratch(FILE **stream, struct error *error)
{
    int descriptor = temporary_file_open(temporary_directory());
    *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (*stream)
        return true;
    fail_to_write(error);
    if (descriptor >= 0)
        close(descriptor);
    return false;
}

bool graphviz_open(struct graphviz *graphviz, struct error *error)
{
    return open_scratch(&graphviz->source, error) && open_scratch(&graphviz->messages, error);
}

/* Gives 0, or an error number. */
static int start_dot(const char *format, const int descriptors[3], pid_t *child)
{
    char program[] = "dot";
    char option[16];
    snprintf(option, sizeof option, "-T%s", format);
    posix_spawn_file_actions_t actions;
    int problem = posix_spawn_file_actions_init(&actions);
    if (problem)
        return problem;
    for (int target = STDIN_FILENO; !problem && target <= STDERR_FILENO; target++)
        problem = posix_spawn_file_actions_adddup2(&actions, descriptors[target], target);
    if (!problem)
        problem = posix_spawnp(child, program, &actions, NULL, (char *[]){program, option, NULL},
                               environ);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

static bool report_failure(FILE *messages, int status, struct error *error)
{
    char line[512];
    rewind(messages);
    if (WIFSIGNALED(status))
        return error_set(error, ERROR_OUTPUT, "Graphviz's 'dot' was stopped: %s",
                         strsignal(WTERMSIG(status)));
    if (!fgets(line, sizeof line, messages))
        snprintf(line, sizeof line, "exit status %d", WEXITSTATUS(status));
    return error_set(error, ERROR_OUTPUT, "Graphviz's 'dot' failed: %.*s", (int)strcspn(line, "\n"),
                     line);
}

/* The picture passes through this process, because `dot` does not report a full disk. */
static bool read_picture(int descriptor, struct text *picture)
{
    char buffer[BUFSIZ];
    ssize_t count;
    while ((count = read(descriptor, buffer, sizeof buffer)) > 0)
        text_append(picture, (struct span){buffer, (size_t)count});
    return count == 0;
}

static bool fail_to_run(int problem, struct error *error)
{
    if (problem != ENOENT)
        return error_set(error, ERROR_OUTPUT, "cannot run Graphviz's 'dot': %s", strerror(problem));
    return error_set(error, ERROR_OUTPUT,
                     "SVG and PNG call graphs need the program 'dot', which is not on PATH. "
                     "Install Graphviz (the package is named graphviz), or write a .dot file");
}

static bool run_dot(struct graphviz *graphviz, const char *format, struct text *picture,
                    struct error *error)
{
    if (fseek(graphviz->source, 0, SEEK_SET) != 0 || ferror(graphviz->source))
        return fail_to_write(error);
    int ends[2];
    if (pipe(ends) != 0)
        return fail_to_run(errno, error);
    /* If `dot` inherited the pipe's reading end, it would block for ever once we are stopped. */
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    const int descriptors[] = {fileno(graphviz->source), ends[1], fileno(graphviz->messages)};
    pid_t child;
    int problem = start_dot(format, descriptors, &child);
    close(ends[1]);
    bool is_started = problem == 0;
    if (is_started && !read_picture(ends[0], picture))
        problem = errno;
    close(ends[0]);
    int status = 0;
    if (is_started && waitpid(child, &status, 0) < 0)
        problem = errno;
    if (problem)
        return fail_to_run(problem, error);
    return status == 0 || report_failure(graphviz->messages, status, error);
}

bool graphviz_run(struct graphviz *graphviz, const char *format, FILE *stream, struct error *error)
{
    struct text picture = {0};
    bool ok = run_dot(graphviz, format, &picture, error);
    if (ok && strcmp(format, "svg") == 0)
        graph_svg_add_script(&picture);
    ok = ok && (!picture.failed || error_no_memory(error));
    if (ok)
        fwrite(text_string(&picture), 1, picture.size, stream);
    text_free(&picture);
    return ok;
}

void graphviz_close(struct graphviz *graphviz)
{
    if (graphviz->source)
        fclose(graphviz->source);
    if (graphviz->messages)
        fclose(graphviz->messages);
}
