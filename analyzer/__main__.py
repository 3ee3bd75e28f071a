"""The entry point."""

import gc
import sys


def main() -> None:
    # Imports and analyses make many objects and little garbage; looking for it costs a fifth of a short run.
    gc.set_threshold(0 if sys.argv[1:2] in (["analyze"], ["show"]) else 200_000)
    # Importing the command line takes long enough for a Ctrl-C to land in it.
    try:
        from analyzer import cli

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
