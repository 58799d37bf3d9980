#include "base/spsc_queue.h"

#include <glib.h>
#include <stdatomic.h>
#include <string.h>

struct SpscQueue {
    size_t capacity, element_size;
    atomic_size_t push_count, pop_count;
    unsigned char elements[];
};

SpscQueue *spsc_queue_new(size_t capacity, size_t element_size)
{
    SpscQueue *queue = g_malloc0(sizeof *queue + capacity * element_size);
    queue->capacity = capacity;
    queue->element_size = element_size;
    return queue;
}

void spsc_queue_free(SpscQueue *queue)
{
    g_free(queue);
}

static void *get_element(SpscQueue *queue, size_t count)
{
    return queue->elements + count % queue->capacity * queue->element_size;
}

bool spsc_queue_push(SpscQueue *queue, const void *element)
{
    if (queue->push_count - queue->pop_count == queue->capacity)
        return false;
    memcpy(get_element(queue, queue->push_count), element, queue->element_size);
    queue->push_count++;
    return true;
}

bool spsc_queue_pop(SpscQueue *queue, void *element)
{
    if (queue->pop_count == queue->push_count)
        return false;
    memcpy(element, get_element(queue, queue->pop_count), queue->element_size);
    queue->pop_count++;
    return true;
}
