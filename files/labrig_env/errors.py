"""labrig-env's errors and exit codes, which are the same as labrig's."""

OK, FAILED, BAD_INPUT, WORK_REMAINS, INTERRUPTED = 0, 1, 2, 3, 130


class Failure(Exception):
    status = FAILED


class BadInput(Failure):
    """A usage error, raised before anything has changed."""

    status = BAD_INPUT
