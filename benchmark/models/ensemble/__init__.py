"""`ensemble`: several models as one."""
