#include "devices/scanner.h"

#include "base/spsc_queue.h"
#include "devices/byte_timer.h"

struct Scanner {
    const ScannerConfig *config;
    ByteTimer *bytes;  /* NULL for a key */
    SpscQueue *pulses; /* int64_t */
};

Scanner *scanner_open(const ScannerConfig *config, GError **error)
{
    ByteTimer *bytes = NULL;
    if (config->port && !(bytes = byte_timer_open(config->port, config->baud, error)))
        return NULL;
    Scanner *scanner = g_new(Scanner, 1);
    *scanner = (Scanner){.config = config,
                         .bytes = bytes,
                         .pulses = spsc_queue_new(BYTE_TIMER_CAPACITY, sizeof(int64_t))};
    return scanner;
}

void scanner_close(Scanner *scanner)
{
    if (!scanner)
        return;
    byte_timer_close(scanner->bytes);
    spsc_queue_free(scanner->pulses);
    g_free(scanner);
}

bool scanner_handle_input(Scanner *scanner, const InputEvent *input)
{
    bool is_key = input->kind == INPUT_PRESS || input->kind == INPUT_RELEASE;
    if (!is_key || input->key != scanner->config->key)
        return false;
    if (input->kind == INPUT_PRESS)
        spsc_queue_push(scanner->pulses, &input->time_ns);
    return true;
}

static void collect_bytes(Scanner *scanner)
{
    TimedByte byte;
    while (scanner->bytes && byte_timer_pop(scanner->bytes, &byte))
        if (scanner->config->byte < 0 || byte.value == scanner->config->byte)
            spsc_queue_push(scanner->pulses, &byte.time_ns);
}

bool scanner_pop_pulse(Scanner *scanner, int64_t *time_ns)
{
    collect_bytes(scanner);
    return spsc_queue_pop(scanner->pulses, time_ns);
}

bool scanner_is_connected(const Scanner *scanner)
{
    return !scanner->config->port || (scanner->bytes && byte_timer_is_connected(scanner->bytes));
}

bool scanner_recover(Scanner *scanner)
{
    if (scanner_is_connected(scanner))
        return true;
    collect_bytes(scanner);
    /* While it is open, a replugged adapter would get another name. */
    byte_timer_close(scanner->bytes);
    scanner->bytes = byte_timer_open(scanner->config->port, scanner->config->baud, NULL);
    return scanner->bytes != NULL;
}
