/* Preloaded into an agent, this replaces its clocks by the one in the file $VIRTUAL_CLOCK, which a
 * test shares. Sleep takes no real time, up to a limit that the test moves. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    int64_t now_ms, limit_ms;
    int64_t waiting_at_ms; /* the limit at which the agent last had nothing to do */
} Clock;

static volatile Clock *shared_clock(void)
{
    static Clock *clock;
    const char *path = getenv("VIRTUAL_CLOCK");
    if (!clock && path)
        clock = mmap(NULL, sizeof *clock, PROT_READ | PROT_WRITE, MAP_SHARED,
                     open(path, O_RDWR | O_CLOEXEC), 0);
    if (!clock || clock == MAP_FAILED)
        abort();
    return clock;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
int clock_gettime(clockid_t which, struct timespec *time)
{
    (void)which;
    int64_t now_ms = shared_clock()->now_ms;
    *time = (struct timespec){now_ms / 1000, now_ms % 1000 * 1000000};
    return 0;
}

int gettimeofday(struct timeval *restrict time, void *restrict zone)
{
    (void)zone;
    int64_t now_ms = shared_clock()->now_ms;
    *time = (struct timeval){now_ms / 1000, now_ms % 1000 * 1000};
    return 0;
}

int sigtimedwait(const sigset_t *signals, siginfo_t *info, const struct timespec *timeout)
{
    volatile Clock *clock = shared_clock();
    int64_t until_ms = clock->now_ms + timeout->tv_sec * 1000 + timeout->tv_nsec / 1000000;
    for (struct timespec pause = {0};; pause.tv_nsec = 1000000) {
        long number = syscall(SYS_rt_sigtimedwait, signals, info, &pause, _NSIG / 8);
        if (number > 0)
            return (int)number;
        int64_t limit_ms = clock->limit_ms;
        clock->now_ms = until_ms < limit_ms ? until_ms : limit_ms;
        if (clock->now_ms == until_ms)
            break;
        clock->waiting_at_ms = limit_ms;
    }
    errno = EAGAIN;
    return -1;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
