"""Reading what is outside the home: pages, search engines and PDFs."""
