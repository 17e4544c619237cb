"""Search time against the size of the history, as a small SVG with logarithmic axes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import log10

# A series's name in the results, then its label and colour.
_SERIES = {
    "chatmem": ("chatmem", "#0969da"),
    "agentsview sessions": ("agentsview (words only)", "#bc4c00"),
    "mempalace vector": ("mempalace", "#8250df"),
}
_SIZES = {10_000: "10k", 100_000: "100k", 1_000_000: "1M"}
_MILLISECONDS = (1, 10, 100, 1000)
_PANEL = 340

# By "system size [mode]", then by percentile.
_Timings = Mapping[str, Mapping[str, float]]


def latency_plot(panels: Mapping[str, _Timings]) -> str:
    width = _PANEL * len(panels) + 20
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} 310" width="{width}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for place, (title, timings) in enumerate(panels.items()):
        parts += [f'<g transform="translate({place * _PANEL})">', *_panel(title, timings), "</g>"]
    for place, (label, colour) in zip((70, 160, 340), _SERIES.values(), strict=True):
        parts.append(f'<text x="{place}" y="295" fill="{colour}">● {label}</text>')
    parts.append('<text x="450" y="295">Dots are p50; bars reach to p95.</text>')
    return "\n".join([*parts, "</svg>\n"])


def _panel(title: str, timings: _Timings) -> Iterator[str]:
    yield f'<text x="70" y="20" font-weight="bold">Search time for {title}</text>'
    for time in _MILLISECONDS:
        yield f'<path d="M70 {_y(time)}H{_PANEL}" stroke="#d0d7de"/>'
        yield f'<text x="64" y="{_y(time) + 4}" text-anchor="end">{time} ms</text>'
    for size, label in _SIZES.items():
        yield f'<text x="{_x(size)}" y="268" text-anchor="middle">{label} messages</text>'
    points = defaultdict(list)
    for name, timing in timings.items():
        system, count, *mode = name.split()
        points[" ".join([system, *mode])].append((_x(int(count)), timing["p50"], timing["p95"]))
    for place, (series, (_, colour)) in enumerate(_SERIES.items()):
        # Set a little apart, so that the bars do not hide each other.
        marks = [(x + 4 * place, _y(p50), _y(p95)) for x, p50, p95 in points[series]]
        line = " ".join(f"{x},{y}" for x, y, _ in marks)
        yield f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>'
        for x, y, top in marks:
            yield f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}"/>'
            yield f'<path d="M{x} {y}V{top}m-3 0h6" stroke="{colour}" fill="none"/>'


def _x(size: int) -> int:
    return round(95 + 108 * log10(size / 10_000))


def _y(milliseconds: float) -> int:
    return round(250 - 70 * log10(milliseconds))
