"""What the wraps for custom providers share, and ``providers check``."""

# Carries a caller from where a request is built to where it is sent, and is removed there.
MARK = "x-memory-os-caller"
