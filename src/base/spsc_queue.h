/* A bounded queue from one producer thread to one consumer thread. Pushing and popping take no
 * lock, never block and allocate nothing. */
#pragma once

#include <stddef.h>

typedef struct SpscQueue SpscQueue;

SpscQueue *spsc_queue_new(size_t capacity, size_t element_size);
void spsc_queue_free(SpscQueue *queue);

/* Each copies one element. False if the queue is full, or empty. */
bool spsc_queue_push(SpscQueue *queue, const void *element);
bool spsc_queue_pop(SpscQueue *queue, void *element);
