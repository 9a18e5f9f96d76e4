#!/usr/bin/env python
from gstextract.cli import main

if __name__ == "__main__":
    main()
