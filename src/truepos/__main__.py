"""`python -m truepos`."""

import sys

from truepos._cli import main

if __name__ == "__main__":
    sys.exit(main())
