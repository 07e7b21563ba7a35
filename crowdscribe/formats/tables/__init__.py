"""Tables as people save them: TSV, CSV, XLSX and JSON."""
