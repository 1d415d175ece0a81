"""What the wraps for custom providers share, and ``providers check``."""
