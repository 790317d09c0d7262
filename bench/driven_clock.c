/* Preloaded into a server, this gives it the date in the file $DRIVEN_CLOCK, which the load moves.
 * Its timeouts and pauses stay real. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

static const volatile int64_t *now_ms;

__attribute__((constructor)) static void map_clock(void)
{
    const char *path = getenv("DRIVEN_CLOCK");
    now_ms = path ? mmap(NULL, sizeof *now_ms, PROT_READ, MAP_SHARED, open(path, O_RDONLY), 0)
                  : MAP_FAILED;
    if (now_ms == MAP_FAILED)
        abort();
}

int64_t g_get_real_time(void);

int64_t g_get_real_time(void)
{
    return *now_ms * 1000;
}
