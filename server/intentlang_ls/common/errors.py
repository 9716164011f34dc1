class UserError(Exception):
    """Input that we cannot work with. The message names the cause and is shown as it is."""
