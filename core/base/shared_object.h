// What a loaded shared object holds, beyond what dlsym tells.
#pragma once

#include "core/base/vector.h"

typedef struct Definition {
    const char *name;
    const void *address;
    size_t size;
} Definition;

typedef struct SharedObject {
    const char *file; // All of it, mapped.
    size_t file_bytes;
    VECTOR(Definition) definitions; // All that are not static, by name.
} SharedObject;

// `handle` is from dlopen. False with errno set on failure.
bool shared_object_open(SharedObject *object, void *handle);
void shared_object_close(SharedObject *object);

// NULL if it has no such definition or section.
const Definition *shared_object_find(const SharedObject *object, const char *name);
const char *shared_object_section(const SharedObject *object, const char *name, size_t *bytes);

// Runs its destructors and what it gave to atexit, as dlclose would, but leaves its code in place.
void shared_object_finalize(void *handle);
