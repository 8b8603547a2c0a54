"""Turns the benchmarks' JSON into the tables and plots of docs/performance.md."""
