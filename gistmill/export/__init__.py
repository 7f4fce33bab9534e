"""The export formats, and the file that an export is written to."""
