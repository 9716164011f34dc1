import sys

from intentlang_ls.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
