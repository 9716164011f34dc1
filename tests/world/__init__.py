"""A made-up production system, against which forecasts from logs are checked.

It imports nothing of the product, so a fault of the simulator cannot hide in both. `program` has
the agents and the changes to them, `conditions` how providers and skills behave in one week, `week`
plays the requests and counts what happened, and `export` writes that as OpenTelemetry spans.
"""
