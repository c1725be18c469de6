// What a shared object and the engine must agree on. Inline functions, field offsets and constants
// are compiled into a plug-in, so it works only with the engine whose headers it was built against.
//
// HEADER_DIGEST is the build's hash of every installed header, less comments and spacing. The sizes
// are the plug-in's own compiler's, and so also show an edit since then, or a flag such as
// -fshort-enums.
#pragma once

#include "dyno/plugin.h"

#include "core/runtime/frame.h"
#include "dyno/collector.h"
#include "dyno/heap_policy.h"
#include "dyno/policy.h"
#include "dyno/promotion_policy.h"
#include "header_digest.h"

// An edit to an inline function or a constant changes no size. So the object also carries each
// header as the include path finds it, in a section that is never loaded: a name and then a text,
// each ended by a zero.
#define HEADER_SECTION ".dyno_headers"
#ifndef DYNO_BUILT_IN
__asm__(".pushsection " HEADER_SECTION ", \"\", @progbits\n"
        ".irp header, " HEADER_NAMES "\n"
        ".asciz \"\\header\"\n"
        ".incbin \"\\header\"\n"
        ".byte 0\n"
        ".endr\n"
        ".popsection");
#endif

// clang-format off
#define MEASURED_TYPES(X) \
    X(Plugin) X(Option) X(Vm) X(Cell) X(CellLayout) X(Object) X(Function) X(FunctionInfo) \
    X(Bytecode) X(Frame) X(FastPaths) X(Collector) X(CollectorSetup) X(CollectionResult) X(Trace) \
    X(HeapPolicy) X(OldGenerationFacts) X(NurseryFacts) X(PromotionPolicy) X(PromotionFacts) \
    X(TieringPolicy) X(TieringEvent) X(FunctionFacts) X(TieringActions)

// Horner's rule, as a constant expression.
#define OPEN_TERM(Type) sizeof(Type) + UINT64_C(0x100000001b3) * (
#define CLOSE_TERM(Type) )
#define LAYOUT_HASH ((uint64_t)(MEASURED_TYPES(OPEN_TERM) HEADER_DIGEST MEASURED_TYPES(CLOSE_TERM)))
// clang-format on
