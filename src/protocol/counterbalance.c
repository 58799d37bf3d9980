#include "protocol/counterbalance.h"

#include <string.h>

enum { MAX_PERMUTED_COUNT = 8 };

bool counterbalance_check_size(CounterbalanceFactor factor, const char *noun, GError **error)
{
    return factor.method != COUNTERBALANCE_ALL_ORDERS || factor.item_count <= MAX_PERMUTED_COUNT ||
           fail_with_code(error, ERROR_LIMIT,
                          "all-orders takes at most %d %s, not %d; use latin-square",
                          MAX_PERMUTED_COUNT, noun, factor.item_count);
}

static int64_t compute_factorial(int count)
{
    int64_t product = 1;
    for (int i = 2; i <= count; i++)
        product *= i;
    return product;
}

int64_t counterbalance_least_common_multiple(int64_t first, int64_t second)
{
    int64_t divisor = first;
    for (int64_t remainder = second; remainder > 0;) {
        int64_t next = divisor % remainder;
        divisor = remainder;
        remainder = next;
    }
    return first / divisor * second;
}

int64_t counterbalance_count_orders(CounterbalanceFactor factor)
{
    int count = factor.item_count;
    if (factor.method == COUNTERBALANCE_NONE || count < 2)
        return 1;
    if (factor.method == COUNTERBALANCE_ALL_ORDERS)
        return compute_factorial(count);
    return count % 2 ? 2 * count : count;
}

/* Williams's (1949) design, in which each item also follows each other equally often. For an odd
 * count that takes a second square, the mirror image of the first. */
static void fill_latin_square_row(int *order, int count, int row)
{
    g_autofree int *first_row = g_new(int, count);
    g_autofree int *labels = g_new(int, count);
    for (int i = 0; i < count; i++) {
        first_row[i] = i % 2 ? (i + 1) / 2 : (count - i / 2) % count;
        labels[first_row[i]] = i;
    }
    for (int i = 0; i < count; i++)
        order[row < count ? i : count - 1 - i] = labels[(first_row[i] + row) % count];
}

/* Each `count` consecutive rows are the cyclic shifts of one permutation that begins with 0. */
static void fill_permutation(int *order, int count, int64_t row)
{
    int64_t rank = row / count;
    for (int i = 1; i < count; i++) {
        int64_t tail_count = compute_factorial(count - 1 - i);
        int offset = (int)(rank / tail_count);
        int item = order[i + offset];
        memmove(order + i + 1, order + i, (size_t)offset * sizeof *order);
        order[i] = item;
        rank %= tail_count;
    }
    for (int i = 0; i < count; i++)
        order[i] = (int)((order[i] + row) % count);
}

/* All factors advance with each observer, so each is balanced early. Whenever a combination would
 * come again, this factor skips a row, until all combinations have come. */
static int64_t choose_row(int64_t order_count, int64_t outer_order_count, int observer_number)
{
    int64_t index = (observer_number - 1) % (order_count * outer_order_count);
    int64_t period = counterbalance_least_common_multiple(order_count, outer_order_count);
    return (index + index / period) % order_count;
}

int *counterbalance_get_order(CounterbalanceFactor factor, int observer_number)
{
    int *order = g_new(int, factor.item_count);
    for (int i = 0; i < factor.item_count; i++)
        order[i] = i;
    int64_t order_count = counterbalance_count_orders(factor);
    if (order_count == 1)
        return order;
    int64_t row = choose_row(order_count, factor.outer_order_count, MAX(observer_number, 1));
    if (factor.method == COUNTERBALANCE_LATIN_SQUARE)
        fill_latin_square_row(order, factor.item_count, (int)row);
    else
        fill_permutation(order, factor.item_count, row);
    return order;
}
