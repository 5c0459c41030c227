import io

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image

from ingest_pipeline.demo.printing.scanner import Damage, scan
from ingest_pipeline.demo.printing.sheet import Finish, Sheet, to_pdf

DAMAGE = Damage(dpi=72, skew=2, blur=0.5, noise=5, paper=240, quality=60)


def marked(pages=1, **finish):
    """Pages that are black in their top-left corner."""
    sheet = Sheet((200, 300))
    sheet.shade(10, 10, 60, 60, grey=0)
    return to_pdf([sheet] * pages, Finish(**finish))


def opened(scanned):
    return Image.open(io.BytesIO(scanned.data))


@pytest.mark.parametrize("format", ["png", "jpeg", "tiff"])
def test_an_image_shows_the_page_on_grey_noisy_paper(format):
    image = opened(scan(marked(), 1, format=format, damage=DAMAGE))
    assert (image.format, image.size) == (format.upper(), (200, 300))
    levels = np.asarray(image)
    assert levels[25:45, 25:45].mean() < 40
    assert levels[100:].mean() == pytest.approx(240, abs=2)
    assert levels[100:].std() > 1


def test_a_scanned_pdf_keeps_its_pages_and_their_size():
    scanned = scan(marked(2), 1, format="pdf", damage=DAMAGE._replace(dpi=144))
    with pdfium.PdfDocument(scanned.data) as document:
        assert [page.get_size() for page in document] == [(200, 300)] * 2


def test_several_pages_need_a_format_that_holds_them():
    assert opened(scan(marked(3), 1, format="tiff", damage=DAMAGE)).n_frames == 3
    with pytest.raises(ValueError, match="3 pages"):
        scan(marked(3), 1, format="png")


@pytest.mark.parametrize("turn", [90, 180, 270])
@pytest.mark.parametrize("shown_upright", [True, False])
def test_a_turned_page_is_shown_upright_or_turned(turn, shown_upright):
    image = opened(scan(marked(turn=turn, shown_upright=shown_upright), 1, format="png", damage=DAMAGE))
    upright = image if shown_upright else image.rotate(-turn, expand=True)
    assert upright.size == (200, 300)
    assert upright.getpixel((35, 35)) < 60
