import io

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from ingest_pipeline.reading.errors import Unreadable
from ingest_pipeline.reading.scans import files, read_image_file, read_scans, scans_in, straightened
from ingest_pipeline.reading.source import Source

TABLE = [
    ("Date", "Description", "Amount"),
    ("02 Mar 2026", "Example Stationers", "-87.50"),
    ("09 Mar 2026", "Sample Trading invoice", "1,204.16"),
    ("17 Mar 2026", "Specimen Railways", "-39.08"),
    ("28 Mar 2026", "Monthly account charge", "-6.75"),
]
LINES = [" ".join(row) for row in TABLE]


def sheet():
    """A ruled table, with its headings in white on a dark band."""
    image = Image.new("L", (960, 400), 255)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(26)
    draw.rectangle((40, 52, 920, 100), fill=50)
    for at, row in enumerate(TABLE):
        for x, text in zip((60, 320, 760), row, strict=True):
            draw.text((x, 60 + 55 * at), text, fill=0 if at else 255, font=font)
        draw.line((40, 100 + 55 * at, 920, 100 + 55 * at), fill=50, width=2)
    return image


def read(image):
    [page] = read_scans([(1, image, 200)])
    return page


def lines(page):
    found = []
    for word in sorted(page.words, key=lambda word: word.top + word.bottom):
        if not found or (word.top + word.bottom) / 2 > found[-1][0].bottom:
            found.append([])
        found[-1].append(word)
    return [" ".join(word.text for word in sorted(line, key=lambda word: word.left)) for line in found]


def saved(tmp_path, image, name, **options):
    image.save(tmp_path / name, **options)
    return Source(tmp_path / name)


@pytest.mark.parametrize("degrees", [0, 4, 88, 183, 270])
def test_a_page_is_read_whichever_way_it_lies(degrees):
    assert lines(read(sheet().rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=255))) == LINES


def test_a_tightly_ruled_table_is_not_taken_to_lie_sideways():
    image = Image.new("L", (900, 420), 255)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(26)
    for top in range(30, 390, 30):
        draw.rectangle((40, top, 860, top + 30), outline=0)
        draw.text((60, top), LINES[2], fill=0, font=font)
    width, height = straightened(image, 200)[0].size
    assert width > height


def test_a_photo_is_flattened():
    corners = np.float32([[0, 0], [960, 0], [960, 400], [0, 400]])
    seen = np.float32([[150, 90], [1040, 140], [1110, 560], [70, 500]])
    tilt = cv2.getPerspectiveTransform(corners, seen)
    photo = cv2.warpPerspective(np.asarray(sheet()), tilt, (1200, 660), borderValue=30)
    shaded = photo * np.linspace(0.6, 0.95, 1200)
    assert lines(read(Image.fromarray(shaded.astype(np.uint8)))) == LINES


def test_a_blot_is_told_from_a_blank_a_speck_and_a_rule():
    image = sheet()
    draw = ImageDraw.Draw(image)
    draw.ellipse((60, 345, 200, 375), fill=90)
    draw.ellipse((380, 358, 384, 362), fill=0)
    draw.line((520, 360, 700, 360), fill=0, width=1)
    page = read(image)
    scale = page.width / image.width
    boxes = [[scale * edge for edge in (left, 345, left + 140, 375)] for left in (60, 320, 540, 760)]
    assert page.are_inked(boxes) == [True, False, False, False]


def test_a_day_or_month_read_in_two_is_put_together():
    image = sheet()
    ImageDraw.Draw(image).text((60, 345), "From 1 st Augus t", fill=0, font=ImageFont.load_default(26))
    assert lines(read(image))[-1] == "From 1st August"


def test_a_page_is_read_without_tesseract(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert lines(read(sheet())) == LINES


def test_boxes_lead_to_the_print_on_the_straightened_page():
    image = sheet().rotate(183, Image.Resampling.BICUBIC, True, fillcolor=255)
    page, picture = read(image), straightened(image, 200)[0]
    [word] = [word for word in page.words if word.text == "-39.08"]
    empty = (word.left - 30, word.top, word.left - 10, word.bottom)
    assert page.look_again([word.box, empty]) == ["-39.08", ""]
    scale = picture.width / page.width
    darkest = [picture.crop([edge * scale for edge in box]).getextrema()[0] for box in (word.box, empty)]
    assert darkest[0] < 100 < 200 < darkest[1]


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (300, 200)])
@pytest.mark.parametrize("level", [0, 255])
def test_an_empty_image_has_no_words(size, level):
    assert not read(Image.new("L", size, level)).words


def test_a_tiff_gives_each_page_in_order(tmp_path):
    blank = Image.new("L", (200, 200), 255)
    source = saved(tmp_path, blank, "a.tiff", save_all=True, append_images=[sheet(), blank])
    assert [(page.number, lines(page)) for page in read_image_file(source)] == [(1, []), (2, LINES), (3, [])]


def test_a_phone_says_which_way_up_it_was_held(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    [(_, image, _)] = scans_in(saved(tmp_path, sheet().rotate(90, expand=True), "a.jpg", exif=exif))
    assert np.abs(np.asarray(image, int) - np.asarray(sheet())).mean() < 3


def test_transparent_and_16_bit_images_keep_their_greys(tmp_path):
    clear = saved(tmp_path, Image.new("RGBA", (4, 4), (0, 0, 0, 0)), "a.png")
    deep = saved(tmp_path, Image.new("I;16", (4, 4), 100 * 257), "b.png")
    assert [next(scans_in(source))[1].getpixel((0, 0)) for source in (clear, deep)] == [255, 100]


@pytest.mark.parametrize("kind", ["png", "jpeg", "tiff"])
def test_an_image_cut_short_names_the_cause(tmp_path, kind):
    whole = io.BytesIO()
    sheet().save(whole, kind)
    (tmp_path / "a").write_bytes(whole.getvalue()[: whole.tell() // 2])
    with pytest.raises(Unreadable, match="damaged or cut short"):
        list(read_image_file(Source(tmp_path / "a")))


def test_too_many_pixels_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_PIXELS", 1000)
    with pytest.raises(Unreadable, match="over the limit of 1,000 pixels"):
        list(read_image_file(saved(tmp_path, sheet(), "a.png")))


def test_too_many_pages_are_refused_before_any_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_PAGES", 2)
    page = Image.new("L", (8, 8))
    page.save(path := tmp_path / "a.tiff", save_all=True, append_images=[page, page])
    with pytest.raises(Unreadable, match="or 2 pages"):
        next(files.scans_in(Source(path)))
