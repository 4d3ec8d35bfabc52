"""A small tiling texture set whose right answers are known."""

import numpy as np
from PIL import Image

SIZE = 64


def clouds(seed, size=SIZE, feature=8):
    """Smooth tiling noise from 0 to 1."""
    frequency = np.hypot(*np.meshgrid(*[np.fft.fftfreq(size)] * 2))
    white = np.random.default_rng(seed).normal(size=(size, size))
    values = np.fft.ifft2(np.fft.fft2(white) * np.exp(-((frequency * feature) ** 2))).real
    return (values - values.min()) / np.ptp(values)


def to_bytes(values):
    return np.rint(np.clip(values, 0, 1) * 255).astype(np.uint8)


def normal_map(height, depth=8, tilt=0.0):
    """In OpenGL's convention: green is high where the surface faces the top of the picture."""
    right, down = ((np.roll(height, -1, axis) - np.roll(height, 1, axis)) * depth / 2 for axis in (1, 0))
    normal = np.dstack([tilt - right, down, np.ones_like(height)])
    return to_bytes(normal / np.linalg.norm(normal, axis=2, keepdims=True) / 2 + 0.5)


def as_directx(normal):
    return np.dstack([normal[..., 0], 255 - normal[..., 1], normal[..., 2]])


COLOUR = to_bytes(np.dstack([0.3 + 0.3 * clouds(seed, feature=3) for seed in (1, 2, 3)]))
HEIGHT, ROUGHNESS, OCCLUSION = (to_bytes(clouds(seed)) for seed in (4, 5, 6))
NORMAL = normal_map(clouds(4))
DIRECTX = as_directx(NORMAL)
ARM = np.dstack([OCCLUSION, ROUGHNESS, 0 * HEIGHT])


def save(folder, pattern, **maps):
    """Writes each map under the name that its keyword gives the pattern."""
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, pixels in maps.items():
        Image.fromarray(pixels).save(folder / pattern.format(suffix))
    return folder


def is_the_set(material):
    """Whether all five maps came through to the byte."""
    return np.array_equal(material.colour, np.dstack([COLOUR, HEIGHT])) and np.array_equal(
        material.surface, np.dstack([NORMAL[..., :2], ROUGHNESS, OCCLUSION])
    )


def correlation(a, b):
    return np.corrcoef(np.ravel(a), np.ravel(b))[0, 1]


def seam_step(pixels):
    """The step across the worse edge, as a multiple of the usual step."""
    both_ways = pixels.astype(float), pixels.swapaxes(0, 1).astype(float)
    return max(abs(rows[0] - rows[-1]).mean() / abs(np.diff(rows, axis=0)).mean() for rows in both_ways)
