"""Formats that we know and do not read, each with the way to one that we do."""

import re
from typing import NoReturn

from benchmark.corpus.reading.files import InputFile, NoCorpus

_FROM_DOCBIN = (
    "import sys, spacy, srsly; from spacy.tokens import DocBin; "
    "docs = DocBin().from_disk(sys.argv[1]).get_docs(spacy.blank('xx').vocab); "
    "srsly.write_jsonl(sys.argv[2], ({'tokens': [t.text for t in d], 'tags': [t.ent_iob_ + '-' + "
    "t.ent_type_ if t.ent_type_ else 'O' for t in d]} for d in docs))"
)
_FROM_INCEPTION = "Export the project from INCEpTION or WebAnno as WebAnno TSV 3."
_BY_SUFFIX = {
    ".spacy": (
        "spaCy's DocBin",
        f'With spaCy installed, convert it: python -c "{_FROM_DOCBIN}" FILE.spacy FILE.jsonl',
    ),
    ".xmi": ("UIMA's XMI", _FROM_INCEPTION),
    ".parquet .arrow": ("a Parquet or Arrow table", "Give its folder as hf:FOLDER."),
    ".gz .zip .bz2 .xz .tar .tgz .7z .rar": ("an archive", "Unpack it."),
    ".doc .docx .odt .rtf .pdf": ("a formatted document", "Save it as plain text."),
    ".pkl .pickle": ("a Python pickle", "Save its data as JSON Lines of tokens and tags."),
    ".db .sqlite .sqlite3": (
        "a database",
        "Export it as JSON from its tool, such as with prodigy db-out.",
    ),
}
_BY_START = {
    r"<\?xml[^>]*>\s*<xmi:": _BY_SUFFIX[".xmi"],
    r'\{\s*"(%TYPES|%FEATURE_STRUCTURES|%HEADER|_context)"': ("UIMA's JSON", _FROM_INCEPTION),
    r"#FORMAT=WebAnno TSV [12]| ?# *(de\.tudarmstadt|webanno\.custom)\.": (
        "an older WebAnno TSV",
        _FROM_INCEPTION,
    ),
    r"<\?xml |<!DOCTYPE |[^\n]{0,1000}<ENAMEX ": (
        "XML",
        "Convert it to a token and its tag on each line, or to JSON with offsets.",
    ),
}


def _known(file: InputFile) -> tuple[str, str] | None:
    for suffixes, known in _BY_SUFFIX.items():
        if file.suffix in suffixes.split():
            return known
    return next((known for start, known in _BY_START.items() if re.match(start, file.head)), None)


def claims(file: InputFile) -> bool:
    return _known(file) is not None


def read(file: InputFile) -> NoReturn:
    what, way_out = _known(file) or ("", "")
    raise NoCorpus(f"{file.name} is {what}, which is not read. {way_out}")
