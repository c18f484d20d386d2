"""Errors that the user can do something about."""


class InputError(ValueError):
    """A file, name or setting that cannot be used. The message is one line and names the cause."""


def out_of_memory_advice(error: BaseException) -> str | None:
    """What to do, if the error says that memory ran out. Apple GPUs raise a plain RuntimeError."""
    if "out of memory" in str(error):
        return (
            "the GPU ran out of memory; close other programs that use it, lower `batch` or "
            "`copies` in the training settings, or pass --device cpu"
        )
    if isinstance(error, MemoryError) or "can't allocate memory" in str(error):
        return "the machine ran out of memory; lower `batch` or `copies`, or use a smaller mesh"
    return None
