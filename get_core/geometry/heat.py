"""Distance, log map and transport between many vertices at once, by the heat methods.

The operators are potpourri3d's: the heat method for distance, the Vector Heat Method for
transport, and its local affine variant for the direction of the log map.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numba
import numpy as np
from jaxtyping import Complex, Float
from scipy.sparse import coo_array, csr_array, diags_array

from get_core._support.jit import jit
from get_core._support.progress import Progress, silent
from get_core._support.simd import DOUBLE, Array, Sum, Value, loop, number, splat
from get_core._support.simd_kernels import kernel
from get_core.geometry.block_solver import HALF, WIDTH, factorise, needed_rows, solve
from get_core.geometry.intrinsic import Triangulation, following

# Heat falls by a factor of about e per edge. Starting high keeps its square above underflow.
_SOURCE = 1e120


@dataclass(frozen=True, eq=False)
class HeatFields:
    """Row p holds what source p sees at each target q. Vectors are complex numbers."""

    distance: Float[np.ndarray, "sources targets"]
    parallel: Complex[np.ndarray, "sources targets"]
    """Points along p's first axis carried to q, in q's frame. It is a mean of unit vectors over
    the paths that heat takes, so it is short where they disagree."""
    radial: Complex[np.ndarray, "sources targets"]
    """Points away from p at q, in q's frame. Where the paths agree, its length is the distance."""


class HeatSolver:
    """The factored operators of one surface. Results mean nothing across components."""

    def __init__(self, mesh: Triangulation, count: int) -> None:
        weight = 0.5 / np.tan(np.roll(mesh.corner, 1, axis=1))
        mass = np.bincount(mesh.faces.ravel(), np.repeat(mesh.face_area / 3, 3), count)
        time = np.average(mesh.length, weights=1 + mesh.on_boundary) ** 2
        # Only a boundary edge can have a negative weight, which would let heat change sign.
        flow = time * np.where(mesh.on_boundary, weight.clip(min=0), weight)
        turn = -np.exp(1j * (mesh.leaving - mesh.returning))

        def pairs(faces: np.ndarray, forward: np.ndarray, backward: np.ndarray) -> csr_array:
            tail, tip = faces.ravel(), following(faces).ravel()
            values = np.concatenate([forward.ravel(), backward.ravel()])
            return coo_array((values, (np.r_[tail, tip], np.r_[tip, tail])), (count, count)).tocsr()

        def operator(
            mass: np.ndarray, weight: np.ndarray, turn: np.ndarray | float = 1.0
        ) -> csr_array:
            degree = pairs(mesh.faces, weight, weight).sum(axis=1)
            links = pairs(mesh.faces, weight * turn, weight * np.conj(turn))
            return diags_array(mass + degree) - links

        # Each operator keeps its own elimination order: exact zeros make the patterns differ.
        self._heat, self._at_heat = factorise(operator(mass, flow))
        # The shift pins the constant in each component, which is subtracted again.
        self._poisson, self._at_poisson = factorise(operator(1e-6 * mass, weight))
        self._vector, self._at_vector = factorise(operator(mass, flow, turn))
        # Moving heat along an edge also moves the origin: the translation part of the affine flow.
        step = -flow * mesh.length
        shift = pairs(
            mesh.faces, step * np.exp(1j * mesh.leaving), step * np.exp(1j * mesh.returning)
        )
        shift = shift[np.argsort(self._at_vector)]
        self._shift = (shift.indptr, self._at_heat[shift.indices], shift.data)
        order = np.argsort(self._at_heat[mesh.faces].min(axis=1), kind="stable")
        self._faces = (
            self._at_heat[mesh.faces[order]],
            self._at_poisson[mesh.faces[order]],
            _hat_gradients(mesh)[order],
        )

    def between(
        self, sources: np.ndarray, targets: np.ndarray, progress: Progress = silent
    ) -> HeatFields:
        shape = (len(sources), len(targets))
        fields = HeatFields(np.empty(shape), np.empty(shape, complex), np.empty(shape, complex))
        count = len(self._at_heat)
        to_poisson, to_vector = self._at_poisson[targets], self._at_vector[targets]
        poisson_rows = needed_rows(self._poisson, self._at_poisson[np.r_[sources, targets]])
        vector_rows = needed_rows(self._vector, to_vector)

        def solve_block(chosen: np.ndarray) -> None:
            heat, block = np.zeros((count, WIDTH)), np.zeros((count, WIDTH))
            lane = np.arange(len(chosen))
            heat[self._at_heat[sources[chosen]], lane] = _SOURCE
            solve(self._heat, heat, np.arange(count))
            _divergence(*self._faces, len(self._faces[0]), heat, block)
            solve(self._poisson, block, poisson_rows)
            at_source = block[self._at_poisson[sources[chosen]], lane]
            fields.distance[chosen] = (block[to_poisson, : len(chosen)] - at_source).T
            for first in range(0, len(chosen), HALF):
                half = chosen[first : first + HALF]
                block[:] = 0
                block[self._at_vector[sources[half]], lane[: len(half)]] = _SOURCE
                solve(self._vector, block, vector_rows)
                _unpack(block, to_vector, half, fields.parallel)
                _translate(*self._shift, heat, first, block, count)
                solve(self._vector, block, vector_rows)
                _unpack(block, to_vector, half, fields.radial)
            arrived = heat[self._at_heat[targets], : len(chosen)].T.clip(min=1e-300)
            fields.parallel[chosen] /= arrived
            fields.radial[chosen] /= arrived

        # Sources that are close in the elimination order share their forward substitution.
        order = np.argsort(self._at_heat[sources])
        blocks = [order[first : first + WIDTH] for first in range(0, len(order), WIDTH)]
        pool = ThreadPoolExecutor(min(numba.config.NUMBA_NUM_THREADS, 8))
        try:
            for done, _ in enumerate(pool.map(solve_block, blocks), 1):
                progress("Solving heat flow", done / len(blocks))
        finally:
            pool.shutdown(cancel_futures=True)
        return fields


def _hat_gradients(mesh: Triangulation) -> Float[np.ndarray, "faces 3 2"]:
    """Area times the gradient of each corner's hat function, with the face laid flat."""
    apex = mesh.length[:, 2] * np.exp(1j * mesh.corner[:, 0])
    points = np.stack([np.zeros_like(apex), mesh.length[:, 0], apex], axis=1)
    gradient = 0.5j * (np.roll(points, 1, axis=1) - following(points))
    return np.stack([gradient.real, gradient.imag], axis=2)


@kernel
def _divergence(
    read: Array, write: Array, hats: Array, faces: Value, heat: Array, out: Array
) -> None:
    """Add the right-hand side whose Poisson solution grows down the heat gradient at unit rate."""
    for face in loop(0, faces):
        hat = [(hats[6 * face + 2 * i], hats[6 * face + 2 * i + 1]) for i in range(3)]
        x = y = splat(number(0, DOUBLE), WIDTH)
        for i in range(3):
            value = heat.load(read[3 * face + i] * WIDTH, WIDTH)
            x, y = x + hat[i][0] * value, y + hat[i][1] * value
        # The floor turns a gradient that is only rounding noise into no gradient.
        floor = 1e-9 * hat[2][1] * value
        inverse = number(1, DOUBLE) / (x * x + y * y + floor * floor + 1e-300).sqrt()
        for i in range(3):
            at = write[3 * face + i] * WIDTH
            out[at] = out.load(at, WIDTH) - (hat[i][0] * x + hat[i][1] * y) * inverse


@kernel
def _translate(
    start: Array, column: Array, value: Array, heat: Array, first: Value, out: Array, rows: Value
) -> None:
    """A complex sparse matrix times half of a real block."""
    for i in loop(0, rows):
        x, y = (Sum(splat(number(0, DOUBLE), HALF)) for _ in range(2))
        for k in loop(start[i], start[i + 1]):
            source = heat.load(column[k] * WIDTH + first, HALF)
            x.add(value[2 * k] * source)
            y.add(value[2 * k + 1] * source)
        out[i * WIDTH], out[i * WIDTH + HALF] = x.value, y.value


@jit(nogil=True)
def _unpack(block: np.ndarray, rows: np.ndarray, sources: np.ndarray, out: np.ndarray) -> None:
    for target, row in enumerate(rows):
        for lane, source in enumerate(sources):
            out[source, target] = complex(block[row, lane], block[row, HALF + lane])
