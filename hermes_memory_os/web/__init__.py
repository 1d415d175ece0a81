"""The console: memory in a browser, on its own or as a tab of Hermes' dashboard.

Pages are made here, on the server. What a browser loads beside them is in ``../dashboard``, where Hermes looks for it.
"""
