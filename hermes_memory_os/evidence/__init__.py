"""What was said, turn by turn. Evidence is a dated quotation, never truth by itself."""
