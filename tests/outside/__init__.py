"""Runners for other projects' programs and test suites."""
