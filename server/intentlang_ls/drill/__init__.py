"""Plays scenarios against the user's own runtime. The entry point is `runner.run_drill`.

The stand-in is a local server that takes the place of the model providers (`stand_in`,
`apis`). A playback is one scenario's faults as it acts them out (`playback`).
`obstacles` tells which scenarios it cannot play, and `environment` points the command at it.
`user_runtime` sends the requests. `alignment` and `timing` hold the observed calls against the dry
run's (`prediction`), and `report` explains the divergence: the first call that differs.
"""
