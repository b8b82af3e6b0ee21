"""The process behind `bayesnets` and `python -m bayesnets`."""

import gc
import signal
import sys


def run() -> None:
    # Imports make a great many objects that never die, and looking them over for cycles, as they
    # come and again at exit, would take a quarter of a short command's time.
    gc.set_threshold(200_000)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that a partial file is removed
    from bayesnets.app.cli import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
