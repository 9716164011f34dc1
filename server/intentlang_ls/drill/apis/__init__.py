"""What the providers' APIs look like on the wire. `routes` tells which one a path belongs to.

A dialect is an API for model calls. A lookup is any other request that an SDK makes, such as for
the list of models. It is no call, and no fault hits it.
"""
