"""What a reader sees on a page."""

import base64
import io

import numpy as np
from PIL import Image


def drawn(page, figure="#figure"):
    """Each pane's pixels, once the figure has been drawn."""
    page.wait_for_selector(f'{figure}[aria-busy="false"]')
    addresses = page.locator(f"{figure} canvas").evaluate_all("all => all.map(x => x.toDataURL())")
    files = (io.BytesIO(base64.b64decode(x.split(",")[1])) for x in addresses)
    return [np.array(Image.open(file).convert("RGBA")).astype(int) for file in files]


def covered(pixels):
    return (pixels[..., 3] > 0).mean()


def differs(before, after):
    """The share of the mesh's pixels that look different."""
    return (np.abs(before - after).max(axis=2) > 24).mean() / covered(before)


def facts(page, box):
    rows = page.locator(f"{box} .fact, {box} .share").evaluate_all(
        "all => all.map(x => [x.firstChild.textContent, x.lastChild.textContent])"
    )
    return dict(rows)
