"""A made-up company, with a VAT quarter's paperwork, for `ingest demo` and the tests."""
