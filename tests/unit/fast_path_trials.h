// Small descriptions that between them use each operation of the language of fast paths.
#pragma once

#include "core/fastpath/path.h"

// Two samples, a cell that is new for each run, and a variant.
typedef struct Operands {
    Term x, y, cell;
    int variant;
} Operands;

typedef enum Domain { INT32S, FLOATS, VALUES, WORDS, DOMAIN_COUNT } Domain;

typedef enum Trait { BINARY = 1, ON_ARRAY = 2, SPECULATES_ON_RESULT = 4 } Trait;

typedef struct Trial {
    const char *name;
    Term (*describe)(Path p, Operands o);
    Domain domain;
    int variant_count;
    Trait traits;
} Trial;

extern const Trial fast_path_trials[];
extern const size_t fast_path_trial_count;
