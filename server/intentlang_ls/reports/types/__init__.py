"""The results that `simulate`, `analyze`, `test` and the server's commands give.

The fields are public JSON keys, in order. `make docs` writes the clients' types from these classes.
"""
