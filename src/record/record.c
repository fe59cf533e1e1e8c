/* Sets up the shared memory, forks the recorder and QEMU, and supervises both until they end. The
 * main loop of the recorder, which polls the collector and finishes the file, is here too. */
#include "record/record.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/wait.h>

#include "base/time_units.h"
#include "record/collector.h"
#include "record/program.h"

enum { POLL_NS = 20000000 };

/* When the recording is stopped, processes that were killed with it get this many polls to end. */
enum { POLLS_AFTER_STOP = 10 };

/* The plugin knows only the channel. The rest is between the caller and the recorder. */
struct shared_memory {
    struct channel channel;
    sem_t is_ready;
    _Atomic bool has_program_ended, is_stopped;
    bool is_committed;
    struct recording_ending ending;
    struct error error;
};

struct recording_job {
    struct shared_memory *shared;
    struct launcher launcher;
    struct launch launch;
    struct output *output;
    pid_t caller, recorder, emulator; /* the last two are 0 when they do not run */
    sigset_t awaited, original_mask;
};

/* System V memory needs no descriptor, survives execve by its number, and goes with its last user.
 */
static bool share_memory(struct recording_job *job, struct error *error)
{
    int id = shmget(IPC_PRIVATE, sizeof *job->shared, SHM_NORESERVE | 0600);
    struct shared_memory *shared = id < 0 ? NULL : shmat(id, NULL, 0);
    if (id < 0 || (intptr_t)shared == -1)
        error_record(error, ERROR_MEMORY, "cannot share memory with QEMU: %s", strerror(errno));
    shmctl(id, IPC_RMID, NULL);
    if (!shared || error->kind != ERROR_NONE)
        return false;
    shared->channel.version = CHANNEL_VERSION;
    shared->channel.has_real_random = job->launcher.options->has_real_random;
    channel_init_mutex(&shared->channel.recorder);
    channel_init_mutex(&shared->channel.queue_lock);
    sem_init(&shared->channel.doorbell, true, 0);
    sem_init(&shared->is_ready, true, 0);
    job->shared = shared;
    job->launcher.channel_id = id;
    return true;
}

static bool prepare_launch(struct recording_job *job, struct error *error)
{
    const struct record_options *options = job->launcher.options;
    const char *name = options->command.items[0];
    struct text path = {0};
    struct launch_request request = {.directory = ".", .arguments = options->command};
    bool ok = program_find(name, &path);
    request.path = text_string(&path);
    if (!ok) {
        job->launch.failure = RECORD_NOT_FOUND;
        bool is_here = !strchr(name, '/') && access(name, X_OK) == 0;
        error_record(error, ERROR_INPUT, "%s was not found%s", name,
                     is_here ? " in $PATH; put ./ before the name of a file in this directory"
                             : "");
    }
    ok = ok && (launch_choose_variables(options, &request.variables) || error_no_memory(error)) &&
         launch_prepare(&job->launcher, &request, &job->launch, error);
    ARRAY_FREE(&request.variables);
    text_free(&path);
    return ok;
}

static void await_doorbell(sem_t *doorbell)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += POLL_NS;
    deadline.tv_sec += deadline.tv_nsec / NS_PER_SECOND;
    deadline.tv_nsec %= NS_PER_SECOND;
    sem_timedwait(doorbell, &deadline);
    while (sem_trywait(doorbell) == 0)
        continue;
}

/* Goes on until every process of the run has ended, or the caller says stop or dies. */
static bool collect(const struct recording_job *job, struct collector *collector,
                    struct error *error)
{
    struct shared_memory *shared = job->shared;
    for (int polls_left = POLLS_AFTER_STOP; polls_left > 0;) {
        await_doorbell(&shared->channel.doorbell);
        bool is_stopped = shared->is_stopped || getppid() != job->caller;
        bool may_end = is_stopped || shared->has_program_ended;
        if (!collector_take(collector, error) ||
            (ferror(job->output->stream) && !output_flush(job->output, error)))
            return false;
        polls_left = may_end && !collector_is_busy(collector) ? 0 : polls_left - is_stopped;
    }
    return true;
}

static bool write_recording(struct recording_job *job, struct error *error)
{
    struct shared_memory *shared = job->shared;
    const struct launch *launch = &job->launch;
    const struct emulator *emulator = &job->launcher.emulators[launch->architecture];
    const struct recording_header header = {
        .command = job->launcher.options->command,
        .functions = job->launcher.options->functions,
        .architecture = guest_architecture_name(launch->architecture),
        .emulator = emulator->version,
        .cpu = launch->cpu,
    };
    struct recording_encoder *encoder = recording_encoder_new(job->output->stream, &header);
    struct collector *collector =
        encoder ? collector_new(&shared->channel, &job->launcher, encoder, launch->program) : NULL;
    bool ok = collector ? collect(job, collector, error) : error_no_memory(error);
    shared->channel.is_closed = true;
    ok = ok && (collector_finish(collector, &shared->ending) ||
                error_set(error, ERROR_INPUT,
                          "%s did not start the program. If it knows no option -plugin, as in the "
                          "package qemu-user-static, install the package qemu-user",
                          emulator->path));
    ok = ok && (recording_finish(encoder, &shared->ending) || error_no_memory(error));
    collector_free(collector);
    recording_encoder_free(encoder);
    return ok;
}

/* The recorder keeps the caller's signals blocked. It points its standard input and output at
 * /dev/null, so that a pipeline sees them end when the program closes them. */
static _Noreturn void be_recorder(struct recording_job *job)
{
    struct shared_memory *shared = job->shared;
    setpgid(0, 0);
    int nothing = open("/dev/null", O_RDWR);
    for (int stream = STDIN_FILENO; stream <= STDOUT_FILENO; stream++)
        if (!(fcntl(stream, F_GETFD) & FD_CLOEXEC))
            dup2(nothing, stream);
    pthread_mutex_lock(&shared->channel.recorder);
    sem_post(&shared->is_ready);
    struct error error = {0};
    bool is_committed = output_close(job->output, write_recording(job, &error), &error);
    shared->error = error;
    shared->is_committed = is_committed;
    _exit(0);
}

static char **unpack(const struct packed_strings *strings)
{
    char **list = calloc((size_t)strings->count + 1, sizeof *list);
    for (size_t i = 0, at = 0; list && i < strings->count; at += strlen(list[i++]) + 1)
        list[i] = strings->bytes.data + at;
    return list;
}

/* The C library takes another path if the stack has no limit, though QEMU then gives it the usual
 * size. */
static void limit_stack(void)
{
    enum { USUAL_STACK_BYTES = 8 << 20 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY)
        setrlimit(RLIMIT_STACK, &(struct rlimit){USUAL_STACK_BYTES, limit.rlim_max});
}

static _Noreturn void be_emulator(const struct recording_job *job)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* A container may forbid this. QEMU then still puts most things at the same addresses. */
    personality((unsigned long)personality(UINT32_MAX) | ADDR_NO_RANDOMIZE);
    limit_stack();
    signal(SIGXFSZ, SIG_DFL);
    sigprocmask(SIG_SETMASK, &job->original_mask, NULL);
    char **arguments = unpack(&job->launch.arguments);
    char **variables = unpack(&job->launch.variables);
    if (arguments && arguments[0] && variables)
        execve(arguments[0], arguments, variables);
    _exit(1);
}

static void reap_children(struct recording_job *job)
{
    struct shared_memory *shared = job->shared;
    int status;
    if (job->recorder && waitpid(job->recorder, NULL, WNOHANG) != 0)
        job->recorder = 0;
    if (!job->emulator || waitpid(job->emulator, &status, WNOHANG) <= 0)
        return;
    job->emulator = 0;
    shared->ending.has_status = true;
    shared->ending.exit_status = WIFEXITED(status) ? (uint32_t)WEXITSTATUS(status) : 0;
    shared->ending.signal = WIFSIGNALED(status) ? (uint32_t)WTERMSIG(status) : 0;
    shared->has_program_ended = true;
    sem_post(&shared->channel.doorbell);
}

/* The terminal signals the program by itself, so only what another process sent is passed on. Once
 * the program has ended, a signal stops the wait for the processes that it left running. */
static void supervise(struct recording_job *job)
{
    bool is_signalled = false;
    while (job->emulator || job->recorder) {
        siginfo_t info;
        int signal = sigwaitinfo(&job->awaited, &info);
        if (signal > 0 && signal != SIGCHLD) {
            if (job->emulator && info.si_code <= 0 && info.si_pid != job->emulator)
                kill(job->emulator, signal);
            is_signalled = true;
        }
        reap_children(job);
        job->shared->is_stopped |= is_signalled && !job->emulator;
    }
}

static bool run(struct recording_job *job, struct error *error)
{
    static const int awaited[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT,
                                  SIGTERM, SIGALRM, SIGUSR1, SIGUSR2};
    sigemptyset(&job->awaited);
    for (size_t i = 0; i < COUNT_OF(awaited); i++)
        sigaddset(&job->awaited, awaited[i]);
    sigprocmask(SIG_BLOCK, &job->awaited, &job->original_mask);
    pid_t recorder = fork();
    if (recorder == 0)
        be_recorder(job);
    while (recorder > 0 && sem_wait(&job->shared->is_ready) != 0)
        continue;
    pid_t emulator = recorder > 0 ? fork() : -1;
    if (emulator == 0)
        be_emulator(job);
    if (emulator < 0)
        error_record(error, ERROR_MEMORY, "cannot start a process: %s", strerror(errno));
    job->recorder = MAX_OF(recorder, 0);
    job->emulator = MAX_OF(emulator, 0);
    job->shared->is_stopped = emulator < 0;
    supervise(job);
    sigprocmask(SIG_SETMASK, &job->original_mask, NULL);
    return error_forward(error, &job->shared->error) &&
           (job->shared->is_committed ||
            error_set(error, ERROR_OUTPUT, "the process that writes the recording was killed"));
}

bool record_program(const struct record_options *options, struct output *output,
                    struct record_result *result, struct error *error)
{
    struct recording_job job = {
        .launcher = {.options = options}, .output = output, .caller = getpid()};
    signal(SIGCHLD, SIG_DFL);
    fcntl(fileno(output->stream), F_SETFD, FD_CLOEXEC);
    if (output->gzipped)
        fcntl(fileno(output->gzipped), F_SETFD, FD_CLOEXEC);
    bool ok = share_memory(&job, error) && prepare_launch(&job, error) && run(&job, error);
    *result = (struct record_result){.failure = job.launch.failure};
    if (job.shared) {
        result->ending = job.shared->ending;
        shmdt(job.shared);
    }
    /* The recorder has committed its copy of the output, if all went well. */
    output_close(output, false, error);
    launch_free(&job.launch);
    return ok;
}
