"""`python -m tailsieve.worker.cli` is the `tailsieve` command."""

from tailsieve.worker.cli import main

if __name__ == "__main__":
    main()
