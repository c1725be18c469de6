// Where the characters of a slice come from when it is too short to keep its string alive.
//
// Such a slice is normally a copy. But copies that overlap cost without bound, so a string that has
// been copied from a great deal gets *windows*: flat copies of parts of it, each short enough for
// the slices inside it to share. A window starts at every multiple of a stride, and is two strides
// long, so it holds any slice of up to a stride that starts in its first half:
//
//     string    |-------|-------|-------|-------|-------|
//     windows   |---------------|---------------|
//                       |---------------|---------------|
//     slice                 |-----|
//
// There are strides for slices of every length. A window is made once the copies that it would have
// spared add up to its stride, and lives only while slices use it. So slicing never costs more than
// three times what copying would.
#pragma once

#include "core/object/string.h"

// The window that holds `length` units of `string` from `*start` on, and where in it they start.
// NULL if the caller is to copy them.
FlatString *string_window_around(Vm *vm, FlatString *string, uint32_t *start, uint32_t length);
