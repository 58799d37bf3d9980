#include "observer/samples.h"

#include "nn/softmax.h"

enum { EVALUATION_BATCH_SIZE = 16 };

const float *sample_inputs_get_contrasts(SampleInputs inputs, int image_index, float *buffer)
{
    if (inputs.rows.data)
        return matrix_get_row(inputs.rows, image_index);
    image_to_contrasts(buffer, inputs.images.data[image_index]);
    return buffer;
}

int samples_find_split(SampleSpan samples, double fraction)
{
    int end = (int)lround(fraction * samples.count);
    while (end > 0 && end < samples.count &&
           samples.data[end].image_index == samples.data[end - 1].image_index)
        end++;
    return end;
}

static void compute_logits(Logits *logits, SampleSpan batch, SampleInputs inputs,
                           const Model *model)
{
    if (model->kind == MODEL_CNN) {
        static thread_local ScratchBuffer scratch;
        int pixel_count = observer_task_count_pixels(&model->task);
        float *buffer = scratch_reserve(&scratch, (size_t)pixel_count);
        for (int i = 0; i < batch.count; i++) {
            const float *image =
                sample_inputs_get_contrasts(inputs, batch.data[i].image_index, buffer);
            model_forward(&logits[i], matrix_view_padded((float *)image, 1, pixel_count), model);
        }
        return;
    }
    const float *features[EVALUATION_BATCH_SIZE];
    for (int i = 0; i < batch.count; i++)
        features[i] = matrix_get_row(inputs.rows, batch.data[i].image_index);
    readout_forward(logits, features, batch.count, model->readout);
}

SampleScore samples_evaluate(SampleSpan samples, SampleInputs inputs, const Model *model,
                             char *hits)
{
    int response_count = model->task.response_count;
    double total_loss = 0;
    Proportion accuracy = {.count = samples.count};
    for (int first = 0; first < samples.count; first += EVALUATION_BATCH_SIZE) {
        SampleSpan batch =
            samples_slice(samples, first, MIN(first + EVALUATION_BATCH_SIZE, samples.count));
        Logits logits[EVALUATION_BATCH_SIZE];
        compute_logits(logits, batch, inputs, model);
        for (int i = 0; i < batch.count; i++) {
            total_loss += softmax(logits[i], response_count, batch.data[i].response);
            bool is_hit = argmax(logits[i], response_count) == batch.data[i].response;
            accuracy.successes += is_hit;
            if (hits)
                hits[first + i] = is_hit ? '1' : '0';
        }
    }
    return (SampleScore){.loss = total_loss / samples.count, .accuracy = accuracy};
}
