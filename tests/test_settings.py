import numpy as np
import pytest

from get_core import GraphSettings, InputError, ModelConfig, Quantity
from get_core.training import Schedule


def test_numpys_numbers_count_as_pythons():
    schedule = Schedule(rate=np.float64(0.001), epochs=np.int32(3), balance=np.float32(0.5))
    assert schedule == Schedule(rate=0.001, epochs=3) and type(schedule.epochs) is int
    config = ModelConfig(
        class_names=np.array(["a", "b"]), class_labels=np.arange(2), exact=np.True_
    )
    assert config == ModelConfig(class_names=("a", "b"), exact=True)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: GraphSettings(samples=300.5), "samples must be a whole number from 256 to 8192"),
        (lambda: GraphSettings(radius=float("nan")), "radius must be a number above 0 to 2"),
        (lambda: Schedule(epochs=True), "epochs must be a whole number"),
        (lambda: Schedule(optimiser="sgd"), 'optimiser must be one of adamw, soap, not "sgd"'),
        (lambda: Schedule(validation="a*"), "validation must be a list, with each entry text"),
        (lambda: Schedule(seed=object()), "seed must be a whole number"),
        (lambda: Quantity(name="a", mean=(float("inf"),)), "do not fit"),
    ],
)
def test_a_wrong_setting_is_named_with_what_it_should_be(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_a_name_that_is_not_unicode_stays_a_name():
    assert ModelConfig(class_names=("caf\udce9",)).class_names == ("caf\udce9",)
