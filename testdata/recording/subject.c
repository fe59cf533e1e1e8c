/* Does what its first argument says, to try the recorder. Each call of step() is to be counted. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static volatile int sink;
static volatile size_t bad_address = 8;

__attribute__((noipa)) void step(void)
{
    sink++;
}

__attribute__((noipa)) static void steps(int count)
{
    while (count-- > 0)
        step();
}

static void *contend(void *count)
{
    for (int i = 0; i < 500; i++) {
        steps(atoi(count));
        pthread_mutex_lock(&mutex);
        sink++;
        pthread_mutex_unlock(&mutex);
    }
    return NULL;
}

static void run_threads(char *count, int extra_locks)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, contend, count);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    while (extra_locks-- > 0 && pthread_mutex_lock(&mutex) == 0)
        pthread_mutex_unlock(&mutex);
}

static void *execute(void *command)
{
    execv(*(char **)command, (char **)bad_address); /* a bad pointer, so it fails */
    execv(*(char **)command, command);
    return NULL;
}

/* Each library is removed at once, and the next takes its address. */
static void load(char **paths)
{
    for (; *paths; paths++) {
        void *library = dlopen(*paths, RTLD_NOW);
        unlink(*paths);
        ((void (*)(void))dlsym(library, "entry"))();
        dlclose(library);
    }
}

static void print_random(void)
{
    unsigned long words[3];
    memcpy(words, (void *)getauxval(AT_RANDOM), sizeof *words);
    if (getrandom(words + 1, sizeof *words, 0) > 0 &&
        read(open("/dev/urandom", O_RDONLY), words + 2, sizeof *words) > 0)
        printf("%lx\n%lx\n%lx\n%p\n", words[0], words[1], words[2], (void *)words);
}

static void wait_for_ever(void)
{
    close(open("ready", O_WRONLY | O_CREAT, 0666));
    for (;;)
        pause();
}

int main(int argc, char **argv)
{
    const char *job = argc > 1 ? argv[1] : "";
    steps(1000);
    if (strcmp(job, "raise") == 0)
        raise(atoi(argv[2]));
    if (strcmp(job, "close") == 0)
        closefrom(0);
    if (strcmp(job, "fork") == 0 && fork() > 0)
        wait(NULL);
    if (strcmp(job, "orphan") == 0 && fork() == 0)
        usleep(200000);
    if (strcmp(job, "exec") == 0)
        execute(argv + 2);
    if (strcmp(job, "thread-exec") == 0 && !pthread_create(&(pthread_t){0}, NULL, execute, argv + 2))
        pause();
    if (strcmp(job, "threads") == 0)
        run_threads(argv[2], argc > 3 ? atoi(argv[3]) : 0);
    if (strcmp(job, "load") == 0)
        load(argv + 2);
    if (strcmp(job, "random") == 0)
        print_random();
    if (strcmp(job, "wait") == 0)
        wait_for_ever();
    steps(strcmp(job, "long") == 0 ? atoi(argv[2]) : 1);
    return 0;
}
