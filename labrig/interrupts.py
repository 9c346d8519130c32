"""Makes Ctrl-C end the run, whichever code is running at that moment."""

import threading

import gevent


def forward_from_threads() -> None:
    """Pass an interrupt that is raised in a thread on to the main greenlet.

    Under gevent, paramiko's threads are greenlets, so a signal's handler can raise in them. Only that thread would end.
    """
    main, show = gevent.getcurrent(), threading.excepthook

    def forward(failure: threading.ExceptHookArgs) -> None:
        if isinstance(failure.exc_value, (KeyboardInterrupt, SystemExit)):
            gevent.kill(main, failure.exc_value)
        else:
            show(failure)

    threading.excepthook = forward
