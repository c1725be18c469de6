// The text that tells a user what is wrong with their input, built up piece by piece.
#pragma once

#include "core/base/base.h"

// A zeroed Complaint is empty. Text that does not fit is cut off.
typedef struct Complaint {
    size_t length;
    char text[4096];
} Complaint;

// Appends to the complaint. Returns false, so that a parser can `return complain(...)`.
bool complain(Complaint *complaint, const char *format, ...) PRINTF_LIKE(2);

// The one of the NULL-terminated `valid` names that `given` may be a misspelling of, or NULL.
const char *nearest_name(const char *given, const char *const *valid);

// Appends that `given` is no known `what`, the nearest of the NULL-terminated `valid` names if one
// is close, and all of them. Returns false.
bool complain_of_unknown_name(Complaint *complaint, const char *what, const char *given,
                              const char *const *valid);
