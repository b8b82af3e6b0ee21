"""`python -m bayesnets` is the command `bayesnets`."""

from bayesnets.app.cli import main

if __name__ == "__main__":
    main()
