"""The books, in the forms that other programs and an enquiry want."""
