#include "base/suggestion.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>

enum { MAX_NAME_LENGTH = 64, MIN_PREFIX_LENGTH = 3 };

static bool have_same_letter(char first, char second)
{
    return g_ascii_tolower(first) == g_ascii_tolower(second);
}

/* The optimal string alignment distance, in bytes. */
static size_t compute_edit_distance(const char *first, const char *second)
{
    size_t first_length = strlen(first), second_length = strlen(second);
    size_t distances[MAX_NAME_LENGTH + 1][MAX_NAME_LENGTH + 1];
    for (size_t j = 0; j <= second_length; j++)
        distances[0][j] = j;
    for (size_t i = 1; i <= first_length; i++) {
        distances[i][0] = i;
        for (size_t j = 1; j <= second_length; j++) {
            size_t distance = MIN(distances[i - 1][j], distances[i][j - 1]) + 1;
            size_t substitution_cost = !have_same_letter(first[i - 1], second[j - 1]);
            distance = MIN(distance, distances[i - 1][j - 1] + substitution_cost);
            if (i > 1 && j > 1 && have_same_letter(first[i - 1], second[j - 2]) &&
                have_same_letter(first[i - 2], second[j - 1]))
                distance = MIN(distance, distances[i - 2][j - 2] + 1);
            distances[i][j] = distance;
        }
    }
    return distances[first_length][second_length];
}

static bool is_similar(const char *name, const char *candidate, size_t distance)
{
    size_t min_length = MIN(strlen(name), strlen(candidate));
    size_t max_length = MAX(strlen(name), strlen(candidate));
    return distance <= (max_length + 1) / 3 ||
           (min_length >= MIN_PREFIX_LENGTH &&
            g_ascii_strncasecmp(name, candidate, min_length) == 0);
}

const char *suggestion_find(const char *name, const char *const *candidates)
{
    if (strlen(name) > MAX_NAME_LENGTH)
        return NULL;
    const char *nearest = NULL;
    size_t min_distance = SIZE_MAX;
    for (; *candidates; candidates++) {
        if (strlen(*candidates) > MAX_NAME_LENGTH || strcmp(name, *candidates) == 0)
            continue;
        size_t distance = compute_edit_distance(name, *candidates);
        if (distance < min_distance && is_similar(name, *candidates, distance)) {
            min_distance = distance;
            nearest = *candidates;
        }
    }
    return nearest;
}

const char *suggestion_format(const char *name, const char *const *candidates)
{
    const char *nearest = suggestion_find(name, candidates);
    g_autofree char *text = nearest ? g_strdup_printf(" (did you mean '%s'?)", nearest) : NULL;
    return text ? g_intern_string(text) : "";
}

const char *suggestion_format_words(const char *name, const char *words)
{
    g_auto(GStrv) candidates = g_strsplit(words, " ", -1);
    return suggestion_format(name, (const char *const *)candidates);
}
