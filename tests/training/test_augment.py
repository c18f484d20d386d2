import numpy as np
import pytest
import torch

from get_core import prepare
from get_core.mesh.remesh import subdivide
from get_core.nn import ModelConfig
from get_core.training import open_dataset
from get_core.training.augment import augment, scale_and_mirror
from get_core.training.items import Item, make_item, varied
from get_core.training.recipe import Augmentation
from tests.shapes import blob, relative, sphere, untrained


def test_mirroring_a_graph_equals_mirroring_the_mesh():
    vertices, faces = blob(2)
    original, mirrored = (
        prepare((vertices, faces)),
        prepare((vertices * [-1, 1, 1], faces[:, ::-1])),
    )
    flipped = scale_and_mirror(original.graph, torch.ones(1), -torch.ones(1))
    # The classifier has no coarse level, whose samples a mirror changes.
    model = untrained(exact=True, task="classification")

    def votes(geometry, graph):
        return torch.from_numpy(geometry.to_vertices(model.evidence(graph).detach().numpy()))

    expected = votes(mirrored, mirrored.graph)
    assert relative(votes(original, flipped), expected) < 1e-8
    assert relative(votes(original, original.graph), expected) > 1e-2


def test_bending_moves_the_pose_and_keeps_frames_and_distances(folder):
    examples = open_dataset(folder).splits["train"][:2]
    batch = Item.batch(
        [
            make_item(
                ModelConfig(class_names=("a", "b")), x, prepare(x.load()), torch.device("cpu")
            )
            for x in examples
        ]
    )
    settings = Augmentation(bend=90, scale=0, shift=0, mirror=True, rotate=True)
    bent = augment(batch, settings, torch.Generator().manual_seed(0)).graph
    assert relative(bent.positions.norm(dim=1), batch.graph.positions.norm(dim=1)) > 0.01
    assert relative(bent.fine.log_map.norm(dim=1), batch.graph.fine.log_map.norm(dim=1)) < 1e-5
    assert torch.allclose(torch.linalg.det(bent.frames), torch.ones(84), atol=1e-4)


def test_subdivision_keeps_old_vertices_and_rounds_the_surface():
    vertices, faces = sphere(1)
    finer, more = subdivide(vertices, faces)
    assert np.array_equal(finer[:42], vertices) and len(more) == 4 * len(faces)
    assert abs(np.linalg.norm(finer, axis=1) - 1).max() < 0.01
    assert not prepare((finer, more)).surface.repairs


@pytest.mark.parametrize(("subdivisions", "faces"), [(1, {80, 320}), (2, {80, 320, 1280})])
def test_copies_span_the_resolutions_and_keep_the_files_vertices(subdivisions, faces):
    base, how = prepare(blob(1)), Augmentation(deform=0, subdivisions=subdivisions)
    copies = [varied(base, how, np.random.default_rng(seed)).surface for seed in range(10)]
    assert {len(x.faces) for x in copies} == faces
    for copy in copies:
        assert np.allclose(copy.to_file @ copy.vertices, base.surface.vertices, atol=0.03)
