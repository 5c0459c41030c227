from ingest_pipeline.model.page import Word
from ingest_pipeline.reading.layout import lines_of


def word(text, left, top=0, height=10):
    return Word(text, left, top, left + 5 * len(text), top + height)


def texts(*words):
    return [line.text for line in lines_of(words)]


def test_words_are_ordered_by_place_and_parted_by_their_gaps():
    words = word("below", 0, 12), word("9.50", 200, 1), word("cafe", 38, -1), word("Example", 0)
    assert texts(*words) == ["Example cafe\t9.50", "below"]


def test_leaders_rules_and_specks_are_left_out():
    assert texts(word("Total......9.50", 0), word("|", 90), word(".", 120)) == ["Total\t9.50"]
    assert texts(word("....", 0)) == []


def test_a_footer_printed_over_a_row_is_a_line_of_its_own():
    row = word("Example", 0), word("9.50", 200)
    footer = word("Small", 10, 2, 7), word("print", 38, 2, 7)
    assert sorted(texts(*row, *footer)) == ["Example\t9.50", "Small print"]


def test_a_stretch_of_a_line_has_its_own_box():
    (line,) = lines_of([word("Ref:1234", 0), word("paid", 44)])
    assert line.piece(4, 13) == Word("1234 paid", 20, 0, 64, 10)
