"""One invoice as UBL, as CII and as a page, and a PDF that carries one."""

import io

import pypdfium2 as pdfium
from reportlab.pdfgen.canvas import Canvas

# Lines of 70 and 40, carriage of 5 and a discount of 15 make a net of 100.
UBL = """<?xml version="1.0" encoding="UTF-8"?>
<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2">
<ID>EX-17</ID><IssueDate>2025-06-03</IssueDate><InvoiceTypeCode>380</InvoiceTypeCode>
<DocumentCurrencyCode>EUR</DocumentCurrencyCode>
<AccountingSupplierParty><Party><PartyName><Name>Example</Name></PartyName>
<PartyTaxScheme><CompanyID>999</CompanyID><TaxScheme><ID>TAX</ID></TaxScheme></PartyTaxScheme>
<PartyTaxScheme><CompanyID>GB 123 4567 82</CompanyID><TaxScheme><ID>VAT</ID></TaxScheme></PartyTaxScheme>
<PartyLegalEntity><RegistrationName>Example Ltd</RegistrationName></PartyLegalEntity>
</Party></AccountingSupplierParty>
<AllowanceCharge><ChargeIndicator>true</ChargeIndicator><Amount>5</Amount></AllowanceCharge>
<AllowanceCharge><ChargeIndicator>false</ChargeIndicator><Amount>15</Amount></AllowanceCharge>
<TaxTotal><TaxAmount currencyID="GBP">17.00</TaxAmount></TaxTotal>
<TaxTotal><TaxAmount currencyID="EUR">20.00</TaxAmount>
<TaxSubtotal><TaxableAmount>100.0</TaxableAmount><TaxAmount>20.00</TaxAmount>
<TaxCategory><ID>S</ID><Percent>20</Percent></TaxCategory></TaxSubtotal></TaxTotal>
<LegalMonetaryTotal><TaxExclusiveAmount>100.00</TaxExclusiveAmount>
<TaxInclusiveAmount currencyID="EUR">120.00</TaxInclusiveAmount><PrepaidAmount>30.40</PrepaidAmount>
<PayableRoundingAmount>0.40</PayableRoundingAmount><PayableAmount>90.00</PayableAmount></LegalMonetaryTotal>
<InvoiceLine><LineExtensionAmount>70.00</LineExtensionAmount><Item><Name>Paper</Name></Item></InvoiceLine>
<InvoiceLine><LineExtensionAmount>40.00</LineExtensionAmount></InvoiceLine>
</Invoice>"""

CII = """<r:CrossIndustryInvoice xmlns:r="urn:example:r" xmlns="urn:example:a">
<r:ExchangedDocument><ID>EX-17</ID><TypeCode>380</TypeCode>
<IssueDateTime><DateTimeString format="102">20250603</DateTimeString></IssueDateTime></r:ExchangedDocument>
<r:SupplyChainTradeTransaction>
<ApplicableHeaderTradeAgreement><SellerTradeParty><Name>Example Ltd</Name>
<SpecifiedTaxRegistration><ID schemeID="FC">999</ID></SpecifiedTaxRegistration>
<SpecifiedTaxRegistration><ID schemeID="VA">GB123456782</ID></SpecifiedTaxRegistration>
</SellerTradeParty></ApplicableHeaderTradeAgreement>
<ApplicableHeaderTradeSettlement><InvoiceCurrencyCode>EUR</InvoiceCurrencyCode>
<ApplicableTradeTax><CalculatedAmount>20.00</CalculatedAmount><BasisAmount>100.00</BasisAmount>
<CategoryCode>S</CategoryCode><RateApplicablePercent>20.00</RateApplicablePercent></ApplicableTradeTax>
<SpecifiedTradeSettlementHeaderMonetarySummation><TaxBasisTotalAmount>100.00</TaxBasisTotalAmount>
<TaxTotalAmount currencyID="GBP">17.00</TaxTotalAmount><TaxTotalAmount currencyID="EUR">20.00</TaxTotalAmount>
<GrandTotalAmount>120.00</GrandTotalAmount><DuePayableAmount>90.00</DuePayableAmount>
</SpecifiedTradeSettlementHeaderMonetarySummation></ApplicableHeaderTradeSettlement>
</r:SupplyChainTradeTransaction></r:CrossIndustryInvoice>"""

PAGE = "Invoice no: EX-17\nDate: 3 June 2025\nNet €100,00\nVAT €20,00\nTotal €120,00"


def pdf(pages, attached):
    printed, out = io.BytesIO(), io.BytesIO()
    canvas = Canvas(printed, pagesize=(600, 800))
    for page in pages.split("\f"):
        for row, line in enumerate(page.split("\n")):
            canvas.drawString(50, 700 - 20 * row, line)
        canvas.showPage()
    canvas.save()
    with pdfium.PdfDocument(printed.getvalue()) as document:
        document.new_attachment("factur-x.xml").set_data(attached.encode())
        document.save(out)
    return out.getvalue()
