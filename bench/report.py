"""Turns results into Markdown tables and a chart."""

import re
import statistics
import subprocess
from collections.abc import Iterable
from pathlib import Path

from matplotlib.figure import Figure

from .measure import TOSAIC, Result

MISSING = "–"


def format_table(header: list[str], rows: Iterable[list[str]]) -> str:
    rule = [":--"] + ["--:"] * (len(header) - 1)
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])


def format_number(value: float | None) -> str:
    if value is None:
        return MISSING
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def format_figure(result: Result, name: str, figure: str, unit: float = 1) -> str:
    timing = result.timings.get(name)
    return format_number(getattr(timing, figure) / unit if timing else None)


def format_share(result: Result, peak: dict[str, float]) -> str:
    if TOSAIC not in result.timings:
        return MISSING
    rate = result.macs / result.timings[TOSAIC].us * 1e6
    return f"{rate / peak[result.arithmetic] / result.threads:.0%}"


def format_summary(results: list[Result]) -> str:
    speedups = {r.name: r.speedup for r in results if r.speedup}
    if not speedups:
        return ""
    worst = min(speedups, key=speedups.__getitem__)
    return (
        f"Geometric mean of {len(speedups)}: "
        f"{statistics.geometric_mean(speedups.values()):.2f}x. "
        f"Worst: {speedups[worst]:.2f}x ({worst}).\n"
    )


def format_latency(
    results: list[Result], names: list[str], peak: dict[str, float]
) -> str:
    header = ["Latency, µs", *names, "Against the best", "Share of peak"]
    rows = (
        [
            r.name,
            *(format_figure(r, name, "us") for name in names),
            f"{r.speedup:.2f}x" if r.speedup else MISSING,
            format_share(r, peak),
        ]
        for r in results
    )
    return f"{format_table(header, rows)}\n{format_summary(results)}"


def format_scaling(results: list[Result]) -> str:
    rows = [
        [r.name, str(r.threads), f"{r.one_thread_us / r.timings[TOSAIC].us:.2f}x"]
        for r in results
        if r.one_thread_us
    ]
    return format_table(["Tosaic", "Threads", "Against one"], rows) if rows else ""


def format_costs(results: list[Result], names: list[str]) -> str:
    times = format_table(
        ["Compile and load, ms", *names],
        (
            [r.name, *(format_figure(r, n, "compile_ms") for n in names)]
            for r in results
        ),
    )
    memory = format_table(
        ["Peak memory, MiB", *names, "Arena, KiB", "Of the live set"],
        (
            [
                r.name,
                *(format_figure(r, name, "peak_bytes", 2**20) for name in names),
                format_number(r.arena_bytes / 2**10),
                f"{r.arena_bytes / r.live_bytes:.2f}x" if r.live_bytes else MISSING,
            ]
            for r in results
        ),
    )
    return f"{times}\n{memory}"


def format_notes(results: list[Result]) -> str:
    """Says what could not run and what disagrees, with the models under each cause."""
    notes: dict[str, dict[str, None]] = {}
    for r in results:
        causes = [f"{name} cannot run ({why})" for name, why in r.failures.items()]
        causes += [
            f"{name} disagrees with the reference"
            for name, timing in r.timings.items()
            if timing.disagreement > 1
        ]
        for cause in causes:
            notes.setdefault(cause, {})[r.name] = None
    return "".join(
        f"- {cause}: {', '.join(models)}.\n" for cause, models in notes.items()
    )


def format_report(
    results: list[Result], peers: list[str], peak: dict[str, float], costs: bool
) -> str:
    cpu = re.findall(r"Model name: +(.*)", subprocess.getoutput("LC_ALL=C lscpu"))[0]
    parts = [
        f"{cpu}. One core's measured peak: {peak['f32'] / 1e9:.0f} GMAC/s in f32, "
        f"{peak['int8'] / 1e9:.0f} in int8.\n"
    ]
    names = [TOSAIC, *peers]
    for threads in dict.fromkeys(r.threads for r in results):
        same = [r for r in results if r.threads == threads]
        groups = list(dict.fromkeys(r.group for r in same))
        for group in groups:
            parts.append(f"### {threads} thread{'s' * (threads > 1)}: {group}\n")
            parts.append(
                format_latency([r for r in same if r.group == group], names, peak)
            )
        if len(groups) > 1 and any(r.speedup for r in same):
            parts.append(f"All groups together. {format_summary(same)}")
    parts.append(format_scaling(results))
    if costs:
        parts.append(
            format_costs([r for r in results if r.threads == results[0].threads], names)
        )
    parts.append(format_notes(results))
    return "\n".join(filter(None, parts))


def draw_chart(results: list[Result], path: Path) -> None:
    """Draws Tosaic's speed against the best peer's, at the first thread count."""
    shown = [r for r in results if r.threads == results[0].threads and r.speedup]
    figure = Figure(figsize=(7, 0.9 + 0.25 * len(shown)), layout="constrained")
    axes = figure.subplots()
    for group in dict.fromkeys(r.group for r in shown):
        speedups = {r.name: r.speedup or 0 for r in shown if r.group == group}
        bars = axes.barh(list(speedups), list(speedups.values()), label=group)
        axes.bar_label(bars, fmt="%.2fx", padding=3, fontsize=8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xlabel("Tosaic's speed against the fastest peer")
    axes.invert_yaxis()
    axes.margins(x=0.1, y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, metadata={"Date": None})
