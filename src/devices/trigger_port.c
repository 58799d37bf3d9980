#include "devices/trigger_port.h"

#include "base/clock.h"
#include "devices/serial.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/ppdev.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct TriggerPort {
    const char *path;
    int baud;
    bool is_parallel;
    int fd; /* -1 while it is unplugged */
};

/* Also through a symbolic link. */
static bool is_parallel_port(const char *path)
{
    g_autofree char *target = realpath(path, NULL);
    g_autofree char *name = g_path_get_basename(target ? target : path);
    return g_str_has_prefix(name, "parport");
}

static int open_parallel_port(const char *path, GError **error)
{
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0) {
        fail_with_code(error, ERROR_DEVICE, "%s: %s; %s", path, g_strerror(errno),
                       errno == EACCES ? "run 'sudo usermod -aG lp $USER' and log in again"
                                       : "run 'sudo modprobe ppdev'");
        return -1;
    }
    /* Without PPEXCL, a claim would wait for as long as another program has the port. */
    const int output_direction = 0;
    if (ioctl(fd, PPEXCL) == 0 && ioctl(fd, PPCLAIM) == 0 &&
        ioctl(fd, PPDATADIR, &output_direction) == 0 && ioctl(fd, PPWDATA, &(uint8_t){0}) == 0)
        return fd;
    fail_with_code(error, ERROR_DEVICE,
                   "%s: cannot be claimed as a parallel port: %s; close other programs that use "
                   "it, and unload the printer driver with 'sudo modprobe -r lp'",
                   path, g_strerror(errno));
    close(fd);
    return -1;
}

TriggerPort *trigger_port_open(const char *path, int baud, GError **error)
{
    bool is_parallel = is_parallel_port(path);
    int fd =
        is_parallel ? open_parallel_port(path, error) : serial_open(path, baud, SERIAL_8N1, error);
    if (fd < 0)
        return NULL;
    TriggerPort *port = g_new(TriggerPort, 1);
    *port = (TriggerPort){.path = path, .baud = baud, .is_parallel = is_parallel, .fd = fd};
    return port;
}

void trigger_port_close(TriggerPort *port)
{
    if (port && port->fd >= 0)
        close(port->fd);
    g_free(port);
}

bool trigger_port_write(TriggerPort *port, uint8_t code)
{
    if (port->is_parallel)
        return ioctl(port->fd, PPWDATA, &code) == 0;
    return serial_write(port->fd, &code, 1, clock_now_ns());
}

bool trigger_port_recover(TriggerPort *port)
{
    /* A replugged adapter is a new device. A working one is not reopened, which may reset it. */
    if (port->is_parallel || serial_is_connected(port->fd))
        return true;
    if (port->fd >= 0)
        close(port->fd);
    port->fd = serial_open(port->path, port->baud, SERIAL_8N1, NULL);
    return port->fd >= 0;
}
