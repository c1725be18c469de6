"""The lab's methods again, written from their definitions and slowly, as a witness to its figures."""
import math
from statistics import fmean, variance
from typing import Sequence

Span = tuple[float, float]


def percentile(sample: Sequence[float], percent: float) -> float:
    """The least of the sample that `percent` of it does not exceed."""
    return next(value for rank, value in enumerate(sorted(sample), 1)
                if round(100 * rank / len(sample), 9) >= percent)


def student_95(freedom: float) -> float:
    """Integrates the density, by the midpoint rule, until 47.5% of it lies between 0 and t."""
    scale = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(freedom * math.pi)
    step, t, area = 0.002, 0.0, 0.0
    while True:
        density: float = scale * (1 + (t + step / 2) ** 2 / freedom) ** (-(freedom + 1) / 2)
        if area + density * step >= 0.475:
            return t + (0.475 - area) / density
        t, area = t + step, area + density * step


def geometric_mean(*samples: Sequence[float]) -> tuple[float, float, float]:
    """Of the samples' own, with the 95% interval of Welch and Satterthwaite."""
    logarithms = [[math.log(value) for value in sample] for sample in samples]
    mean = fmean(fmean(sample) for sample in logarithms)
    spreads = [variance(sample) / len(sample) / len(samples) ** 2 for sample in logarithms]
    margin = 0.0
    if sum(spreads) > 1e-20:
        freedom = sum(spreads) ** 2 / sum(spread ** 2 / (len(sample) - 1)
                                          for spread, sample in zip(spreads, samples))
        margin = student_95(freedom) * math.sqrt(sum(spreads))
    return math.exp(mean), math.exp(mean - margin), math.exp(mean + margin)


def unpaused_share(pauses: Sequence[Span], start: float, end: float) -> float:
    return 1 - sum(max(0, min(end, until) - max(start, since)) for since, until in pauses) / (end - start)


def mmu(pauses: Sequence[Span], length: float, window: float) -> float:
    edges = [edge - shift for pause in pauses for edge in pause for shift in (0, window)]
    starts = [min(max(edge, 0), length - window) for edge in edges]
    return min(unpaused_share(pauses, start, start + window) for start in [0, *starts])


def bmu(pauses: Sequence[Span], length: float, window: float) -> float:
    edges = [0, length, *(edge for pause in pauses for edge in pause)]
    longer = [unpaused_share(pauses, start, end) for start in edges for end in edges if end - start >= window]
    return min(mmu(pauses, length, window), *longer)


def metered(requests: Sequence[Span], window: float) -> list[float]:
    """Each request is timed from its place among its neighbours, spread evenly, if that is earlier."""
    starts, latencies = [start for start, _ in requests], []
    for index, (start, end) in enumerate(requests):
        first = sum(other < start - window / 2 for other in starts)
        last = min(sum(other < start + window / 2 for other in starts), len(starts) - 1)
        arrival = starts[first] + (starts[last] - starts[first]) * (index - first) / (last - first)
        latencies.append(end - min(start, arrival))
    return latencies
