"""The `bayes` process."""

import gc
import sys


def main() -> None:
    # A run makes many objects and almost no cycles: the collector's usual pace would take a sixth of a small one.
    gc.set_threshold(200_000, 20, 50)
    try:
        from bayescli.cli.exits import exit_status

        status = exit_status(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    gc.freeze()  # spares the interpreter's last sweep over everything that was imported
    sys.exit(status)


if __name__ == "__main__":
    main()
