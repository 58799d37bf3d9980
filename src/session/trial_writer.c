#include "session/trial_writer.h"

#include "base/realtime.h"

#include <pthread.h>
#include <stdatomic.h>

struct TrialWriter {
    Study *study;
    GThread *thread;
    pthread_mutex_t lock; /* not GLib's, which ThreadSanitizer cannot see */
    pthread_cond_t changed;
    TrialCommit commit;
    _Atomic WriterState state;
    GError *failure;
    bool is_stopping;
};

bool trial_commit_write(Study *study, const TrialCommit *commit, GError **error)
{
    study_begin(study);
    const TrialMetadata *ended = commit->ended;
    if (ended) {
        run_log_end_trial(study, ended, commit->record);
        peripheral_log_add_record(study, ended->run, ended->session, ended->number,
                                  commit->peripherals);
    }
    if (commit->begun)
        run_log_begin_trial(study, commit->begun);
    return study_commit(study, error);
}

static void *run_writer_thread(void *context)
{
    TrialWriter *writer = context;
    realtime_set_priority(PRIORITY_NORMAL);
    pthread_mutex_lock(&writer->lock);
    while (!writer->is_stopping) {
        if (writer->state == WRITER_BUSY) {
            bool is_saved = trial_commit_write(writer->study, &writer->commit, &writer->failure);
            writer->state = is_saved ? WRITER_DONE : WRITER_FAILED;
            pthread_cond_broadcast(&writer->changed);
        }
        pthread_cond_wait(&writer->changed, &writer->lock);
    }
    pthread_mutex_unlock(&writer->lock);
    return NULL;
}

TrialWriter *trial_writer_start(Study *study)
{
    TrialWriter *writer = g_new(TrialWriter, 1);
    *writer = (TrialWriter){
        .study = study, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    writer->thread = g_thread_new("writer", run_writer_thread, writer);
    return writer;
}

void trial_writer_stop(TrialWriter *writer)
{
    if (!writer)
        return;
    trial_writer_wait(writer, NULL);
    pthread_mutex_lock(&writer->lock);
    writer->is_stopping = true;
    pthread_cond_broadcast(&writer->changed);
    pthread_mutex_unlock(&writer->lock);
    g_thread_join(writer->thread);
    g_free(writer);
}

void trial_writer_submit(TrialWriter *writer, const TrialCommit *commit)
{
    pthread_mutex_lock(&writer->lock);
    writer->commit = *commit;
    writer->state = WRITER_BUSY;
    pthread_cond_broadcast(&writer->changed);
    pthread_mutex_unlock(&writer->lock);
}

WriterState trial_writer_get_state(const TrialWriter *writer)
{
    return writer->state;
}

bool trial_writer_wait(TrialWriter *writer, GError **error)
{
    pthread_mutex_lock(&writer->lock);
    while (writer->state == WRITER_BUSY)
        pthread_cond_wait(&writer->changed, &writer->lock);
    pthread_mutex_unlock(&writer->lock);
    if (writer->failure)
        g_propagate_error(error, g_steal_pointer(&writer->failure));
    return writer->state == WRITER_DONE;
}
