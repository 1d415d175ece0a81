"""What a call to a custom provider needs: its headers, its output limit and its own credentials."""
