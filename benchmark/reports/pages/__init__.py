"""The board's pages, curves and exports, and the page of a system's mistakes."""
