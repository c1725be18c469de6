// Gnuplot labels only powers of ten on a logarithmic axis, and lets labels run into each other. So
// sets of tics are tried here, from the densest, until one has room.
#include "experiments/lab/ruler.h"

#include "experiments/lab/lettering.h"

#include <math.h>

enum { MOST_TICS = 7, LEAST_GAP = 8 };

double ruler_place(const Ruler *ruler, double value) {
    return ruler->is_logarithmic ? log(value / ruler->low) / log(ruler->high / ruler->low)
                                 : (value - ruler->low) / (ruler->high - ruler->low);
}

static void add_tic(Lab *lab, Ruler *ruler, double value, double shown) {
    if (value >= ruler->low && value <= ruler->high)
        ARENA_PUSH(&lab->arena, &ruler->tics, (Tic){value, lab_format(lab, "%g", shown)});
}

// The steps are 1, 2 and 5 times the powers of ten.
static void add_even_tics(Lab *lab, Ruler *ruler, int sparseness) {
    static const double steps[] = {1, 2, 5};
    int power = (int)floor(log10((ruler->high - ruler->low) / MOST_TICS)) + sparseness / 3;
    double step = steps[sparseness % 3] * pow(10, power);
    for (long tic = (long)(ruler->low / step); (double)tic * step <= ruler->high; tic++)
        add_tic(lab, ruler, (double)tic * step, (double)tic * step);
}

static void add_logarithmic_tics(Lab *lab, Ruler *ruler, int sparseness) {
    static const double steps[][7] = {{1, 1.5, 2, 3, 4, 6}, {1, 2, 5}, {1, 3}, {1}};
    int densest = MIN(sparseness, (int)COUNT_OF(steps) - 1), decades = sparseness - densest + 1;
    for (int power = (int)floor(log10(ruler->low)); power <= log10(ruler->high); power++)
        for (const double *step = steps[densest]; *step != 0 && power % decades == 0; step++)
            add_tic(lab, ruler, *step * pow(10, power), *step * pow(10, power));
}

static void add_percentile_tics(Lab *lab, Ruler *ruler, int sparseness) {
    add_tic(lab, ruler, 0, 0);
    if (sparseness == 0)
        add_tic(lab, ruler, log10(2), 50);
    for (int nines = 1; nines <= ruler->high; nines++)
        if (nines % MAX(sparseness, 1) == 0)
            add_tic(lab, ruler, nines, 100 - pow(10, 2 - nines));
}

static bool has_room(const Ruler *ruler, double length, bool is_horizontal) {
    double taken = -INFINITY;
    VECTOR_FOR_EACH (tic, &ruler->tics) {
        double middle = ruler_place(ruler, tic->value) * length;
        double size = is_horizontal ? lettering_width(tic->label) : FONT_SIZE;
        if (middle - size / 2 < taken)
            return false;
        taken = middle + size / 2 + (is_horizontal ? LEAST_GAP : LEAST_GAP / 2.0);
    }
    return ruler->tics.count <= MOST_TICS;
}

static Ruler find_range(Axis axis) {
    if (axis.scale == SCALE_LOG) {
        double margin = MAX(pow(axis.most / axis.least, 0.05), 1.005);
        return (Ruler){axis.least / margin, axis.most * margin, true};
    }
    if (axis.scale == SCALE_PERCENTILE)
        return (Ruler){0, 0.1 - log10(1 - axis.most / 100)};
    return (Ruler){0, axis.scale == SCALE_SHARE ? 1.03 : axis.most > 0 ? axis.most * 1.05 : 1};
}

Ruler ruler_make(Lab *lab, Axis axis, double length, bool is_horizontal) {
    Ruler ruler = find_range(axis);
    for (int sparseness = 0;; sparseness++) {
        ruler.tics.count = 0;
        if (axis.scale == SCALE_PERCENTILE)
            add_percentile_tics(lab, &ruler, sparseness);
        else if (ruler.is_logarithmic && ruler.high / ruler.low >= 3)
            add_logarithmic_tics(lab, &ruler, sparseness);
        else
            add_even_tics(lab, &ruler, sparseness);
        if (has_room(&ruler, length, is_horizontal))
            return ruler;
    }
}
