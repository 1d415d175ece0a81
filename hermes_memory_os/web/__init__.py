"""The console: memory in a browser. Pages are made on the server, and run no script."""
