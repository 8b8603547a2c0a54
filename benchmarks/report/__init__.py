"""Turns the benchmarks' JSON into the tables and plots of the pages under docs/."""
