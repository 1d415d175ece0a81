"""How a wrap is declared, installed and kept harmless. The wraps themselves are in ``host/wraps``."""
