#include "base/realtime.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

bool realtime_set_priority(Priority priority)
{
    const struct sched_param parameters = {.sched_priority = (int)priority};
    return pthread_setschedparam(pthread_self(), priority ? SCHED_FIFO : SCHED_OTHER,
                                 &parameters) == 0;
}

bool realtime_lock_memory(void)
{
    /* Under a limit, locking what is still to come would make later allocations fail. */
    struct rlimit limit = {};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    int future_flag = limit.rlim_cur == RLIM_INFINITY ? MCL_FUTURE : 0;
    /* Without ONFAULT, all of the graphics driver's compiler would be read in. */
    /* Freed memory is kept for reuse: faulting it in again took most of the time to load a movie.
     */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    return mlockall(MCL_CURRENT | MCL_ONFAULT | future_flag) == 0;
}
