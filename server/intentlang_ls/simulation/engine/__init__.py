"""Runs a plan as a discrete-event model on SimPy. No other package imports SimPy."""
