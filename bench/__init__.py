"""Times Tosaic beside other runtimes. See docs/benchmarks.md."""
