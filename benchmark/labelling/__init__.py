"""Help with annotation: what to label next or check again, and the files that annotators get."""
