"""Attention layers as a user would change them."""

from get_core.nn import SelfAttention


class Softmax(SelfAttention):
    def score(self, key, query, level):
        return (key * query).mean(1).tanh().exp()


class Fading(SelfAttention):
    def value(self, carried, level):
        distance = level.log_map.norm(dim=1) / level.radius
        return (1 - distance)[:, None, None] * super().value(carried, level).tanh()
