// Builds complaints, and finds the name that a misspelt one was meant to be.
#include "core/base/complaint.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

enum { LONGEST_COMPARED_NAME = 64 };

bool complain(Complaint *complaint, const char *format, ...) {
    size_t room = sizeof complaint->text - complaint->length;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(complaint->text + complaint->length, room, format, arguments);
    va_end(arguments);
    complaint->length += MIN((size_t)MAX(length, 0), room - 1);
    return false;
}

// Levenshtein's distance, ignoring case, with one row of the table in memory.
static size_t edit_distance(const char *from, const char *to) {
    size_t row[LONGEST_COMPARED_NAME + 1];
    size_t to_length = strnlen(to, LONGEST_COMPARED_NAME);
    for (size_t column = 0; column <= to_length; column++)
        row[column] = column;
    for (; *from; from++) {
        size_t diagonal = row[0]++;
        for (size_t column = 1; column <= to_length; column++) {
            bool differs = tolower((uint8_t)*from) != tolower((uint8_t)to[column - 1]);
            size_t by_substitution = diagonal + differs;
            diagonal = row[column];
            row[column] = MIN(by_substitution, MIN(row[column], row[column - 1]) + 1);
        }
    }
    return row[to_length];
}

const char *nearest_name(const char *given, const char *const *valid) {
    const char *nearest = NULL;
    size_t too_far = MIN(strlen(given) / 2, 2 + strlen(given) / 6) + 1;
    for (; *valid; valid++) {
        size_t distance = edit_distance(given, *valid);
        if (distance < too_far) {
            too_far = distance;
            nearest = *valid;
        }
    }
    return nearest;
}

bool complain_of_unknown_name(Complaint *complaint, const char *what, const char *given,
                              const char *const *valid) {
    complain(complaint, "unknown %s '%.200s'.", what, given);
    const char *nearest = nearest_name(given, valid);
    if (nearest)
        complain(complaint, " Did you mean '%s'?", nearest);
    if (!*valid)
        return complain(complaint, " There are none.");
    for (const char *const *name = valid; *name; name++)
        complain(complaint, "%s%s", name == valid ? " Valid: " : ", ", *name);
    return false;
}
