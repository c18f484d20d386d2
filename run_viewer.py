"""Run the viewer from a clone. The same as the `get-viewer` command."""

from viewer.cli import main

if __name__ == "__main__":
    main()
