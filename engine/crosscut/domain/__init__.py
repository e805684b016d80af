"""The values that the other packages pass around. Nothing here reads or writes a file."""
