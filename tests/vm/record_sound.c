/* The ground truth of what snd-aloop played. Records the other end of its cable, and prints the
 * CLOCK_MONOTONIC time and the length of each sound between silences. The driver moves one period
 * at each timer tick, so a period's last frame is the one that is played at the period's timestamp.
 */
#include <alsa/asoundlib.h>
#include <err.h>
#include <inttypes.h>
#include <sched.h>
#include <sys/mman.h>

enum { RATE_HZ = 48000, PERIOD_FRAMES = 192, MIN_SILENCE_FRAMES = 240 };

static snd_pcm_t *open_capture(void)
{
    snd_pcm_t *pcm = nullptr;
    snd_pcm_sw_params_t *parameters = nullptr;
    if (snd_pcm_open(&pcm, "hw:Loopback,1", SND_PCM_STREAM_CAPTURE, 0) < 0 ||
        snd_pcm_set_params(pcm, SND_PCM_FORMAT_S32_LE, SND_PCM_ACCESS_RW_INTERLEAVED, 2, RATE_HZ,
                           false, 16000) < 0 ||
        snd_pcm_sw_params_malloc(&parameters) < 0)
        errx(1, "cannot open hw:Loopback,1");
    snd_pcm_sw_params_current(pcm, parameters);
    snd_pcm_sw_params_set_tstamp_mode(pcm, parameters, SND_PCM_TSTAMP_ENABLE);
    snd_pcm_sw_params_set_tstamp_type(pcm, parameters, SND_PCM_TSTAMP_TYPE_MONOTONIC);
    snd_pcm_sw_params(pcm, parameters);
    snd_pcm_sw_params_free(parameters);
    return pcm;
}

int main(void)
{
    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 90});
    snd_pcm_t *pcm = open_capture();
    setlinebuf(stdout);
    /* Reading a page from the host would take long enough for an overrun. */
    mlockall(MCL_CURRENT);
    puts("onset_ns,frame_count");
    snd_pcm_start(pcm);
    int64_t onset_ns = 0;
    int64_t first = 0;
    int64_t last = 0;
    for (int64_t position = 0;; position += PERIOD_FRAMES) {
        int32_t frames[PERIOD_FRAMES][2];
        snd_pcm_uframes_t unread_count = 0;
        snd_htimestamp_t time;
        /* The guest can freeze while the program starts, before any sound. */
        while (snd_pcm_readi(pcm, frames, PERIOD_FRAMES) != PERIOD_FRAMES) {
            warnx("overrun at frame %" PRId64, position);
            if (snd_pcm_prepare(pcm) < 0 || snd_pcm_start(pcm) < 0)
                errx(1, "cannot restart the capture");
        }
        if (snd_pcm_htimestamp(pcm, &unread_count, &time) < 0)
            errx(1, "no timestamp at frame %" PRId64, position);
        for (int i = 0; i < PERIOD_FRAMES; i++) {
            if (!frames[i][0] && !frames[i][1])
                continue;
            last = position + i;
            if (onset_ns)
                continue;
            first = last;
            int64_t age = (int64_t)unread_count + PERIOD_FRAMES - i;
            onset_ns = time.tv_sec * 1'000'000'000 + time.tv_nsec - age * 1'000'000'000 / RATE_HZ;
        }
        if (onset_ns && position - last > MIN_SILENCE_FRAMES) {
            printf("%" PRId64 ",%" PRId64 "\n", onset_ns, last - first + 1);
            onset_ns = 0;
        }
    }
}
