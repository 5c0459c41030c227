"""What an office scanner does to any PDF: skew, blur, noise, grey paper and JPEG."""

import io
import random
from typing import Literal, NamedTuple

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageFilter

Format = Literal["pdf", "png", "jpeg", "tiff"]


class Damage(NamedTuple):
    dpi: int
    skew: float  # degrees, either way; it differs a little from page to page
    blur: float  # radius in pixels
    noise: float  # standard deviation in grey levels
    paper: int  # the grey level of white
    quality: int  # of the JPEG


class Scan(NamedTuple):
    data: bytes
    format: Format  # also its file's extension
    damage: Damage


def choose_damage(seed: int) -> Damage:
    chance = random.Random(f"damage {seed}")
    dpi = chance.choice([150, 200, 200, 240, 300, 300])
    return Damage(
        dpi=dpi,
        skew=round(chance.uniform(-2.5, 2.5), 2),
        blur=round(chance.uniform(0.2, 0.9) * dpi / 300, 2),
        noise=round(chance.uniform(1, 9), 1),
        paper=chance.randint(228, 255),
        quality=chance.randint(45, 90),
    )


def scan(
    pdf: bytes,
    seed: int,
    *,
    format: Format | None = None,
    damage: Damage | None = None,
    password: str | None = None,
) -> Scan:
    """The seed chooses whatever is not given. PNG and JPEG hold one page only."""
    damage = damage or choose_damage(seed)
    noise = np.random.default_rng(seed)
    with pdfium.PdfDocument(pdf, password) as document:
        fitting: list[Format] = ["pdf", "tiff"] if len(document) > 1 else ["pdf", "tiff", "png", "jpeg"]
        if format and format not in fitting:
            raise ValueError(f"A {format} file cannot hold {len(document)} pages.")
        clean = (page.render(scale=damage.dpi / 72, grayscale=True).to_pil() for page in document)
        pages = [_damaged(page, damage, noise) for page in clean]
    format = format or random.Random(f"format {seed}").choice(["pdf", *fitting])
    return Scan(_saved(pages, format, damage), format, damage)


def _damaged(page: Image.Image, damage: Damage, noise: np.random.Generator) -> Image.Image:
    angle = damage.skew * noise.uniform(0.6, 1)
    page = page.rotate(angle, Image.Resampling.BILINEAR, fillcolor=255)
    levels = np.asarray(page.filter(ImageFilter.GaussianBlur(damage.blur)), np.float32)
    levels = 20 + levels * ((damage.paper - 20) / 255)
    levels += damage.noise * noise.standard_normal(levels.shape, np.float32)
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8))


def _saved(pages: list[Image.Image], format: Format, damage: Damage) -> bytes:
    options: dict[Format, dict[str, object]] = {
        "pdf": {"quality": damage.quality, "creationDate": None, "modDate": None},
        "jpeg": {"quality": damage.quality},
        "tiff": {"quality": damage.quality, "compression": "jpeg"},
        "png": {"compress_level": 1},
    }
    out = io.BytesIO()
    resolution = (damage.dpi, damage.dpi)
    more = pages[1:]
    pages[0].save(out, format, dpi=resolution, save_all=bool(more), append_images=more, **options[format])
    return out.getvalue()
