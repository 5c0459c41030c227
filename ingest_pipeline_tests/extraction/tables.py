"""One small bank export, in each format that holds a table."""

import datetime as dt
import io
import zipfile

import docx
import openpyxl
import xlwt

TABLE = [
    ["Date", "Description", "Amount", "Balance"],
    ["13/06/2026", "Example Shop", "-12.50", "87.50"],
    ["14/06/2026", "A Sample", "0.30", "87.80"],
]


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as container:
        for name, data in members.items():
            container.writestr(name, data)
    return file.getvalue()


def xlsx(**cells):
    book = openpyxl.Workbook()
    book.active["A1"] = "Notes on this export"
    sheet = book.create_sheet()
    rows = [
        [dt.date(2026, 6, 13), "Example Shop", -12.5, 87.5],
        [dt.datetime(2026, 6, 14, 9), "A Sample", 87.8 - 87.5, 87.8],
    ]
    for number, row in enumerate([TABLE[0], *rows], 3):
        for column, value in enumerate(row, 2):
            sheet.cell(number, column, value)
    for name, value in cells.items():
        sheet[name] = value
    return saved(book)


def xls(table=TABLE):
    book = xlwt.Workbook()
    sheet = book.add_sheet("June")
    for number, row in enumerate(table):
        for column, value in enumerate(row):
            sheet.write(number, column, float(value) if number and column > 1 else value)
    return saved(book)


def ods(table=TABLE):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in table)
    content = f'<document><table:table table:name="June">{rows}</table:table></document>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def word(table=TABLE):
    document = docx.Document()
    document.add_paragraph("Account number: 00012345")
    drawn = document.add_table(len(table), 5)
    for row, values in zip(drawn.rows, table, strict=True):
        row.cells[2].merge(row.cells[3])
        for column, value in zip([0, 1, 2, 4], values, strict=True):
            row.cells[column].text = value
    return saved(document)


def web_page(table=TABLE):
    rows = "".join(
        "<tr>" + "".join(f"<td><b>{cell}</b>&nbsp;</td>" for cell in row) + "</tr>" for row in table
    )
    return f"<html><p>Statement</p><table><tr><td><table>{rows}</table></td></tr></table></html>".encode()


def blocks(table=TABLE):
    text = "From:\xa001/06/2026\xa0to\xa030/06/2026\n\nAccount:\xa0XXXX XXXX XXXX 0001\n\n"
    for row in table[:0:-1]:
        text += "".join(f"{label}:\xa0{value}\t\n" for label, value in zip(table[0], row, strict=True)) + "\n"
    return text.encode("cp1252")
