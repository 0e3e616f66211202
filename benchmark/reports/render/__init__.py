"""Plain tables and curves as terminal text, Markdown, HTML, LaTeX, CSV and figures."""
