"""The made-up statement, with one figure wrong."""

from ingest_pipeline_tests.pdfs import HEIGHT, WIDTH, pdf, statement


def misprinted(changes, *, sideways=False):
    def draw(canvas):
        write = canvas.drawRightString
        canvas.drawRightString = lambda x, y, text: write(x, y, changes.get(text, text))
        if sideways:
            canvas.setPageSize((HEIGHT, WIDTH))
            canvas.translate(HEIGHT, 0)
            canvas.rotate(90)
        canvas.drawString(50, 740, "Sort code 00-00-00 Account number 11112222")
        statement(canvas)

    return pdf(draw)
