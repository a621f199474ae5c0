"""`python -m companion` is `makiba`."""

from companion.cli import main

main()
