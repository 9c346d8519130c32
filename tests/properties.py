"""Hypothesis settings with which property tests draw the same cases in every run."""

from hypothesis import HealthCheck, given, settings


def seeded(cases):
    return settings(
        max_examples=cases, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )


def drawn(strategy, cases):
    """Return a list of cases drawn from the strategy, for a test that sends all its cases through one process."""
    found = []

    @seeded(cases)
    @given(strategy)
    def draw(case):
        found.append(case)

    draw()
    return found
