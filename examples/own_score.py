"""Change the attention score, check its symmetry, train with it, and look at it in the viewer."""

from tempfile import TemporaryDirectory

from torch import Tensor

import get_core
import viewer
from get_core.nn import Level, Model, SelfAttention
from get_core.training import Augmentation, Recipe, Schedule, open_dataset, train

PARTS = ("head", "hand", "forearm", "upper arm", "torso", "thigh", "shin", "foot")


class DotProductAttention(SelfAttention):
    """The Transformer's softmax of dot products, in place of the paper's ReLU(key + query)."""

    def score(self, key: Tensor, query: Tensor, level: Level) -> Tensor:
        # Both are edges × directions × heads, in the centre's frame. Turning that frame only
        # shifts the directions round, so a mean over them does not change.
        product = (key * query).mean(1)
        # The layer divides by each neighbourhood's sum. The tanh keeps exp() from overflowing.
        return (5 * (product / 5).tanh()).exp()


def build() -> Model:
    """A small version of the paper's segmenter, with that score in every layer."""
    config = get_core.ModelConfig(class_names=PARTS, samples=256, order=5, fields=6, fine_blocks=1)
    return get_core.build_model(config, attention=DotProductAttention)


if __name__ == "__main__":
    model = build()
    get_core.assert_equivariant(model)

    recipe = Recipe(train=Schedule(epochs=1), augment=Augmentation(copies=0))
    with TemporaryDirectory() as run:
        train(open_dataset("bodies"), run, recipe, init=model, say=print)
    viewer.show("body", model, debug="drill")
