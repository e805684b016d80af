"""What the keys of the main screen do.

Each module has one class and its `KEYS`. A key's action is a call of one of that class's methods.
"""
