"""`python build.py [PATH] [-o OUT]` is `tallybook build [PATH] [-o OUT]`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent / "site_src"))
    from tallybook.cli import main

    sys.exit(main(["build", *sys.argv[1:]]))
