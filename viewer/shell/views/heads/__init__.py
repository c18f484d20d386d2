"""All heads at once: the attention view's overview, and its choice of the most telling one."""
