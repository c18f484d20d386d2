"""Work that needs torch. Only the worker imports these modules.

A job is a function of the `Bench` and plain arguments. The window names it as "module:function".
"""
