"""One module for each tracer.

Each has record_chain(harness, queue, calls), which returns a Recording, or raises MeasurementError
unless the trace contains every call.
"""
