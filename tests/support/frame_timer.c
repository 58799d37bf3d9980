/* Preloaded before fakevsync, logs how long a program on Xvfb works on each frame: from the X
 * server's receipt of one frame until Mesa's software renderer hands over the next. The wait for
 * the refresh and the server's copy are left out.
 *
 *   FRAME_TIMER_LOG=FILE   gets a line for each frame: wall-clock ns, and CPU ns of all threads
 */
#include <X11/Xlib.h>
#include <X11/extensions/XShm.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static long long read_clock_ns(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1'000'000'000LL + time.tv_nsec;
}

Bool XShmPutImage(Display *dpy, Drawable d, GC gc, XImage *image, int src_x, int src_y, int dst_x,
                  int dst_y, unsigned src_width, unsigned src_height, Bool send_event)
{
    static int log_fd;
    static long long wall_start_ns;
    static long long cpu_start_ns;
    const char *path = getenv("FRAME_TIMER_LOG");
    if (log_fd)
        dprintf(log_fd, "%lld %lld\n", read_clock_ns(CLOCK_MONOTONIC) - wall_start_ns,
                read_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_start_ns);
    else if (path)
        log_fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    typeof(XShmPutImage) *next = dlsym(RTLD_NEXT, __func__);
    Bool result =
        next(dpy, d, gc, image, src_x, src_y, dst_x, dst_y, src_width, src_height, send_event);
    ((typeof(XSync) *)dlsym(dlopen("libX11.so.6", RTLD_LAZY), "XSync"))(dpy, False);
    wall_start_ns = read_clock_ns(CLOCK_MONOTONIC);
    cpu_start_ns = read_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    return result;
}
