/* Orders of blocks, sessions or keys that are balanced across observers. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef enum {
    COUNTERBALANCE_NONE,
    COUNTERBALANCE_LATIN_SQUARE,
    COUNTERBALANCE_ALL_ORDERS,
} CounterbalanceMethod;

/* One thing that is counterbalanced. */
typedef struct {
    CounterbalanceMethod method;
    int item_count;
    /* The product of the order counts of the factors before this one, with which it is crossed. */
    int64_t outer_order_count;
} CounterbalanceFactor;

/* Fails for all orders of more than 8 items, which the message calls `noun`. The functions below
 * need a factor that passes. */
bool counterbalance_check_size(CounterbalanceFactor factor, const char *noun, GError **error);

/* 1 without a method. */
int64_t counterbalance_count_orders(CounterbalanceFactor factor);

/* A new array of the items' indices, in the order for that observer. Observer 1 gets them as they
 * are listed. Observers 1 to item_count get each item in each position once. */
int *counterbalance_get_order(CounterbalanceFactor factor, int observer_number);

int64_t counterbalance_least_common_multiple(int64_t first, int64_t second);
