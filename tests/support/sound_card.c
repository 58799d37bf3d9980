/* An ALSA plugin that emulates a stereo sound card with a loopback cable. Its frame n sounds at
 * SOUND_CARD_ORIGIN_S + n / SOUND_CARD_HZ on CLOCK_MONOTONIC, and is frame n of the file
 * $FAULTS/audio.raw, in 16 bits. It claims 48 kHz, so any other SOUND_CARD_HZ is drift.
 *
 *   SOUND_CARD_LAG=N      output is N frames later than the driver reports
 *   $FAULTS/underrun      the next sound has an underrun; the file is then removed
 *   $FAULTS/unplugged     every call fails
 */
#define PIC /* for the symbol that names the plugin's version */
#include <alsa/asoundlib.h>
#include <alsa/pcm_external.h>
#include <sys/timerfd.h>

enum { FRAME_SIZE = 4, POINTER_STEP = 16, PERIOD_NS = 4'050'000 };

typedef struct {
    snd_pcm_ioplug_t plugin;
    int directory, file;
    int64_t first_frame; /* of the stream; 0 before its first transfer */
    bool has_underrun;
} SoundCard;

static double get_env_number(const char *name)
{
    const char *text = getenv(name);
    return text ? strtod(text, NULL) : 0;
}

static int64_t get_current_frame(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double time_s =
        (double)now.tv_sec + (double)now.tv_nsec / 1e9 - get_env_number("SOUND_CARD_ORIGIN_S");
    return (int64_t)(time_s * get_env_number("SOUND_CARD_HZ"));
}

static int check_plugged(snd_pcm_ioplug_t *plugin)
{
    const SoundCard *card = plugin->private_data;
    return faccessat(card->directory, "unplugged", F_OK, 0) == 0 ? -ENODEV : 0;
}

static int start_stream(snd_pcm_ioplug_t *plugin)
{
    SoundCard *card = plugin->private_data;
    card->first_frame = get_current_frame();
    return check_plugged(plugin);
}

static int stop_stream(snd_pcm_ioplug_t *plugin)
{
    SoundCard *card = plugin->private_data;
    card->first_frame = 0;
    card->has_underrun = false;
    return 0;
}

static snd_pcm_sframes_t get_pointer(snd_pcm_ioplug_t *plugin)
{
    const SoundCard *card = plugin->private_data;
    if (!card->first_frame)
        return 0;
    int64_t position = (get_current_frame() - card->first_frame) / POINTER_STEP * POINTER_STEP;
    bool is_empty =
        plugin->stream == SND_PCM_STREAM_PLAYBACK && position > (int64_t)plugin->appl_ptr;
    return is_empty || card->has_underrun || check_plugged(plugin) < 0 ? -EPIPE : position;
}

static snd_pcm_sframes_t transfer_frames(snd_pcm_ioplug_t *plugin,
                                         const snd_pcm_channel_area_t *areas,
                                         snd_pcm_uframes_t offset, snd_pcm_uframes_t count)
{
    SoundCard *card = plugin->private_data;
    uint32_t *frames = (uint32_t *)areas->addr + offset;
    int64_t frame = card->first_frame + (int64_t)plugin->appl_ptr;
    if (plugin->stream == SND_PCM_STREAM_CAPTURE) {
        memset(frames, 0, count * FRAME_SIZE);
        return pread(card->file, frames, count * FRAME_SIZE, frame * FRAME_SIZE) < 0
                   ? -EIO
                   : (snd_pcm_sframes_t)count;
    }
    if (!card->first_frame)
        return (snd_pcm_sframes_t)count;
    if (frames[count - 1] && unlinkat(card->directory, "underrun", 0) == 0)
        card->has_underrun = true;
    frame += (int64_t)get_env_number("SOUND_CARD_LAG");
    return pwrite(card->file, frames, count * FRAME_SIZE, frame * FRAME_SIZE) / FRAME_SIZE;
}

static int read_events(snd_pcm_ioplug_t *plugin, [[maybe_unused]] struct pollfd *descriptors,
                       [[maybe_unused]] unsigned count, unsigned short *events)
{
    uint64_t expirations = 0;
    bool has_expired = read(plugin->poll_fd, &expirations, sizeof expirations) > 0;
    unsigned short ready = plugin->stream == SND_PCM_STREAM_PLAYBACK ? POLLOUT : POLLIN;
    *events = has_expired ? ready : 0;
    return 0;
}

static int close_card(snd_pcm_ioplug_t *plugin)
{
    SoundCard *card = plugin->private_data;
    close(plugin->poll_fd);
    close(card->file);
    close(card->directory);
    free(card);
    return 0;
}

static void set_constraints(snd_pcm_ioplug_t *plugin)
{
    snd_pcm_ioplug_set_param_list(plugin, SND_PCM_IOPLUG_HW_ACCESS, 1,
                                  &(unsigned){SND_PCM_ACCESS_RW_INTERLEAVED});
    snd_pcm_ioplug_set_param_list(plugin, SND_PCM_IOPLUG_HW_FORMAT, 1,
                                  &(unsigned){SND_PCM_FORMAT_S16_LE});
    snd_pcm_ioplug_set_param_minmax(plugin, SND_PCM_IOPLUG_HW_CHANNELS, 2, 2);
    snd_pcm_ioplug_set_param_minmax(plugin, SND_PCM_IOPLUG_HW_RATE, 48000, 48000);
    snd_pcm_ioplug_set_param_minmax(plugin, SND_PCM_IOPLUG_HW_PERIOD_BYTES, 256, 4096);
    snd_pcm_ioplug_set_param_minmax(plugin, SND_PCM_IOPLUG_HW_PERIODS, 2, 256);
}

SND_PCM_PLUGIN_DEFINE_FUNC(sound_card);

// NOLINTNEXTLINE(bugprone-reserved-identifier): alsa-lib looks for this name.
int _snd_pcm_sound_card_open(snd_pcm_t **pcm, const char *name, [[maybe_unused]] snd_config_t *root,
                             [[maybe_unused]] snd_config_t *config, snd_pcm_stream_t stream,
                             int mode)
{
    static const snd_pcm_ioplug_callback_t callbacks = {.start = start_stream,
                                                        .stop = stop_stream,
                                                        .prepare = check_plugged,
                                                        .pointer = get_pointer,
                                                        .transfer = transfer_frames,
                                                        .poll_revents = read_events,
                                                        .close = close_card};
    const char *directory = getenv("FAULTS");
    SoundCard *card = directory ? calloc(1, sizeof *card) : NULL;
    if (!card)
        return -ENOMEM;
    card->directory = open(directory, O_RDONLY | O_DIRECTORY);
    if (card->directory < 0) {
        free(card);
        return -ENOENT;
    }
    card->file = openat(card->directory, "audio.raw", O_RDWR | O_CREAT, 0666);
    card->plugin =
        (snd_pcm_ioplug_t){.version = SND_PCM_IOPLUG_VERSION,
                           .name = "emulated sound card",
                           .flags = SND_PCM_IOPLUG_FLAG_MONOTONIC | SND_PCM_IOPLUG_FLAG_BOUNDARY_WA,
                           .poll_fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK),
                           .poll_events = POLLIN,
                           .callback = &callbacks,
                           .private_data = card};
    struct itimerspec period = {.it_interval.tv_nsec = PERIOD_NS, .it_value.tv_nsec = PERIOD_NS};
    timerfd_settime(card->plugin.poll_fd, 0, &period, NULL);
    int status = snd_pcm_ioplug_create(&card->plugin, name, stream, mode);
    if (status < 0) {
        close_card(&card->plugin);
        return status;
    }
    set_constraints(&card->plugin);
    *pcm = card->plugin.pcm;
    return 0;
}

SND_PCM_PLUGIN_SYMBOL(sound_card)
