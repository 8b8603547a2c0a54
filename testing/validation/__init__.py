"""The parts of run_tests.py."""


class CannotRunError(Exception):
    pass
