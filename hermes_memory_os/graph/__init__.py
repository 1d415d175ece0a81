"""Facts at URIs, with their versions, aliases and keywords, and the 14 tools."""
