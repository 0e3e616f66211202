"""One module for each format or tool. `opening.py` lists them, and says what each must have."""
