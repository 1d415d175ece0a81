"""The only package that imports Hermes. It translates Hermes' hooks into ours and holds no decisions of its own.

Whatever ``register()`` reaches must import the rest of the product inside its functions.
"""
