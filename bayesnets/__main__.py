"""The process behind `bayesnets` and `python -m bayesnets`."""

import gc


def run() -> None:
    # Imports make a great many objects that never die, and looking them over for cycles, as they
    # come and again at exit, would take a quarter of a short command's time.
    gc.set_threshold(200_000)
    from bayesnets.app.cli import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
