"""What ``setup`` and ``uninstall`` need to know about a Hermes installation, from outside its process."""
