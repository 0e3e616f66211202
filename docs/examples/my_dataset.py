from benchmark import Corpus, Dataset, Sentence, Span

NOTES = [
    "Adé/PER lọ sí Èkó/LOC",
    "Bọ́lá/PER dé láti Kánò/LOC",
    "Mo rí Adé/PER ní ọjà",
    "Èkó/LOC tóbi púpọ̀",
    "Kẹ́mi/PER fẹ́ràn Kánò/LOC",
]


def parse(note):
    pairs = [word.partition("/") for word in note.split()]
    spans = [Span(i, i + 1, kind) for i, (_, _, kind) in enumerate(pairs) if kind]
    return Sentence(tuple(word for word, _, _ in pairs), tuple(spans))


FIELD_NOTES = Dataset(
    description="Five model-written, model-labelled sentences",
    language="yor",
    load=lambda: Corpus({"all": tuple(map(parse, NOTES))}),
)
