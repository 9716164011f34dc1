"""Ties the calls in logs to requests, and reads each request against the program.

`spool` sorts the calls on disk. `attribution` finds each call's agent, `attempts` cuts an agent's
calls into attempts, and `replay` follows the program through those to see what became of the
request. `steps` takes a pipeline's trace apart, and `hidden_failures` finds the failures that only
an agent's span shows. Calls and the program decide. Spans around the calls only add evidence,
because every instrumentation nests them in its own way.
"""
